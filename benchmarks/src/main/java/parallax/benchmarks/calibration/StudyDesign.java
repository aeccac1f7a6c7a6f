package parallax.benchmarks.calibration;

import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.numerics.RandomStreams;

/**
 * The shape of a random study.
 *
 * @param confoundCount the rank of the confounds: one numeric, and the rest the levels of a batch
 * @param missingFraction the fraction of cells that are hidden
 * @param spareFactors by how much the bound on the factors exceeds the planted ones; empty if the estimator chooses it
 */
public record StudyDesign(
        long seed,
        int rowCount,
        List<Integer> widths,
        boolean unequalNoise,
        int confoundCount,
        double missingFraction,
        OptionalInt spareFactors) {
    private static final int MIN_WIDTH = 3;
    private static final int MAX_WIDTH = 5000;

    /** Missing cells make a fit at least this many times as slow, so such designs are smaller. */
    private static final int MISSING_COST = 15;

    private static final int MAX_INCOMPLETE_ROWS = 10_000;

    /** Draws a design with about {@code maxCells} cells at most, though never fewer than two views of three features. */
    public static StudyDesign draw(long seed, int maxRows, double maxCells) {
        UniformRandomProvider random = RandomStreams.of(seed, 0);
        int rowCount = drawLogUniform(random, 8, maxRows);
        double missingFraction =
                random.nextInt(5) < 2 && rowCount <= MAX_INCOMPLETE_ROWS ? random.nextDouble(0.05, 0.3) : 0;
        int featureBudget =
                (int) Math.max(2 * MIN_WIDTH, maxCells / rowCount / (missingFraction > 0 ? MISSING_COST : 1));
        int viewCount = Math.min(drawLogUniform(random, 2, 30), featureBudget / MIN_WIDTH);
        int maxWidth = drawLogUniform(random, MIN_WIDTH, Math.min(4 * MAX_WIDTH, featureBudget / viewCount));
        List<Integer> widths = IntStream.range(0, viewCount)
                .mapToObj(view ->
                        Math.min(MAX_WIDTH, drawLogUniform(random, Math.max(MIN_WIDTH, maxWidth / 10), maxWidth)))
                .toList();
        return new StudyDesign(
                seed,
                rowCount,
                widths,
                random.nextBoolean(),
                random.nextInt(3) == 0 ? 1 + random.nextInt(Math.min(8, rowCount / 6)) : 0,
                missingFraction,
                random.nextBoolean() ? OptionalInt.empty() : OptionalInt.of(drawLogUniform(random, 1, 20)));
    }

    /** The rows that are left of the most incomplete feature, less the coefficients of its mean and confounds; roughly. */
    double degreesOfFreedom() {
        return rowCount * (1 - missingFraction) - 1 - confoundCount;
    }

    /** The strata to which the design belongs, given the bound on the factors that it was fitted with. */
    List<String> listStrata(int bound) {
        return List.of(
                "all",
                rowCount < 30 ? "rows under 30" : rowCount < 3000 ? "rows 30 to 3,000" : "rows over 3,000",
                widths.size() < 10 ? "views under 10" : "views 10 to 30",
                Collections.max(widths) < 20
                        ? "features under 20"
                        : Collections.max(widths) < 500 ? "features 20 to 500" : "features over 500",
                unequalNoise ? "unequal noise" : "equal noise",
                confoundCount > 0 ? "confounds" : "no confounds",
                missingFraction > 0 ? "missing cells" : "complete",
                spareFactors.isEmpty() ? "automatic k" : "given k",
                bound >= Collections.min(widths) ? "k past a width" : "k under every width");
    }

    static int drawLogUniform(UniformRandomProvider random, int min, int max) {
        return (int) Math.min(max, min * Math.pow((max + 1.0) / min, random.nextDouble()));
    }
}
