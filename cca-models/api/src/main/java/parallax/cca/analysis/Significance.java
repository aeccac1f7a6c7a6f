package parallax.cca.analysis;

import java.util.List;

/**
 * The result of a {@link PermutationTest}.
 *
 * @param permutations how many were drawn for each component
 * @param pValues one for each component: never 0, never under an earlier one, and NaN for a factor of one view alone, and after the first for a kernel method or if two views lack cells
 * @param statistics for each component, the correlation that was compared with those of the permutations
 * @param allowsForTuning whether the p-values are adjusted for the choice among the settings of a search
 */
public record Significance(int permutations, List<Double> pValues, List<Double> statistics, boolean allowsForTuning) {
    /** Copies the lists. */
    public Significance {
        pValues = List.copyOf(pValues);
        statistics = List.copyOf(statistics);
    }

    /** Returns the number of components whose p-value is at most {@code level}. */
    public int componentsAt(double level) {
        return (int) pValues.stream().filter(p -> p <= level).count();
    }
}
