package parallax.inference.meanfield;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import parallax.posterior.VariationalRun;
import parallax.rewrite.Explanation;
import parallax.tensor.Tensor;

/**
 * The record of a {@link MeanField} fit.
 *
 * @param elboTrace the ELBO after each sweep, and after each removal or return of a factor
 * @param factorsKept the positions that are left of each dimension that lost factors, by its name. A factor that was
 *     removed has loadings and switches of zero and precisions of {@link #PRECISION_OF_REMOVED}, and its scores follow their prior.
 */
public record MeanFieldRun(
        Map<String, Object> settings,
        Explanation explanation,
        List<String> warnings,
        Tensor elboTrace,
        double elbo,
        boolean converged,
        Map<String, List<Integer>> factorsKept)
        implements VariationalRun {
    /** Stands for an infinite precision, and still lets draws be summed. */
    public static final double PRECISION_OF_REMOVED = 0x1p100;

    /** Copies the collections. */
    public MeanFieldRun {
        warnings = List.copyOf(warnings);
        factorsKept = factorsKept.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> List.copyOf(entry.getValue())));
    }

    @Override
    public String engine() {
        return "MeanField";
    }
}
