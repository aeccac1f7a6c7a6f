package parallax.cca.classical.internal.solve;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import parallax.cca.Options;
import parallax.cca.Views;
import parallax.cca.internal.spi.PermutableEstimator;

/** An estimator that is {@link Multiset} CCA at some ridge. */
public interface MultisetEstimator extends RowSpaceEstimator, PermutableEstimator {
    /** Returns the ridge at these options: one value for all views, or one for each. */
    default List<Double> getRidges(Options options) {
        return options.get(SharedOptions.RIDGES);
    }

    @Override
    default Function<int[][], double[]> preparePermutations(Views views, List<Options> settings) {
        List<double[]> ridges = settings.stream()
                .map(this::getRidges)
                .map(values -> IntStream.range(0, views.size())
                        .mapToDouble(view -> values.get(view % values.size()))
                        .toArray())
                .toList();
        return new PermutedMultiset(Problem.of(views, settings.get(0).get(Options.CENTER)), ridges)::correlate;
    }
}
