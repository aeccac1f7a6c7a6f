package parallax.cca.sparse.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.EmptyFitException;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Selection;

/**
 * A first estimate of one sparse component, from which every automatic penalty and its start are derived. It is a power
 * iteration on the features' correlations, so it is free of their units, with a soft threshold at the universal level
 * sqrt(2 ln p / n) of Donoho and Johnstone (1994), clamped relative to the largest correlation.
 */
public final class PilotComponent {
    /** The upper bound on a threshold, as a fraction of the largest correlation. It keeps the support non-empty. */
    static final double MAX_RELATIVE_THRESHOLD = 0.7;
    /** The lower bound. With many samples almost every correlation is significant, and only large ones are of use. */
    private static final double MIN_RELATIVE_THRESHOLD = 0.5;

    private static final int MAX_SWEEPS = 30;
    private static final double TOLERANCE = 1e-3;
    /** The limit on the multiplications in the search for a seed feature. */
    private static final double MAX_SEARCH_OPERATIONS = 3e8;

    private static final int SEARCH_BLOCK_CELLS = 250_000;

    private final Problem views;
    private final double[][] scores;
    private final double[][] correlations;

    /** Iterates from {@code scores}, where {@code normalized} is {@code views} with columns of unit length. */
    private PilotComponent(Problem views, Problem normalized, double[][] scores) {
        this.views = views;
        this.scores = scores;
        correlations = new double[scores.length][];
        Arrays.stream(scores).forEach(Vectors::normalize);
        double change = Double.POSITIVE_INFINITY;
        for (int sweep = 0; sweep < MAX_SWEEPS && change > TOLERANCE; sweep++) {
            Progress.stopIfInterrupted();
            change = 0;
            for (int view = 0; view < scores.length; view++) {
                Design design = normalized.design(view);
                correlations[view] = design.transposeTimes(computeTarget(view));
                double[] next =
                        Vectors.normalize(design.times(Thresholds.soft(correlations[view], computeThreshold(view))));
                if (Vectors.maxAbs(next) == 0) {
                    throw new EmptyFitException(views.name(view), "It has no covariance with the other views.");
                }
                change = Math.max(change, Vectors.distance(next, scores[view]));
                scores[view] = next;
            }
        }
    }

    /** Returns the estimate from the PLS start or, where that can miss a sparse signal, from a seed feature if better. */
    public static PilotComponent estimate(Problem views) {
        Problem normalized =
                views.map(i -> views.design(i).scaled(views.design(i).normalizers(1)));
        List<double[][]> starts = new ArrayList<>();
        starts.add(Multiset.plsScores(normalized));
        if (Arrays.stream(views.widths()).sum() > views.count()) {
            double[] seed = findSeedFeature(normalized);
            if (Vectors.maxAbs(seed) > 0) {
                starts.add(IntStream.range(0, views.size())
                        .mapToObj(view -> seed.clone())
                        .toArray(double[][]::new));
            }
        }
        return Collections.max(
                starts.stream()
                        .map(start -> new PilotComponent(views, normalized, start))
                        .toList(),
                Comparator.comparingDouble(PilotComponent::computeObjective));
    }

    /** Returns the size that the largest of a view's correlations with an independent target has. */
    static double computeNoiseLevel(Problem views, int view) {
        return Math.sqrt(2 * Math.log(Math.max(2, views.design(view).varying())) / views.degrees());
    }

    /** Returns a copy of each view's score, at unit length. */
    public double[][] copyScores() {
        return Arrays.stream(scores).map(double[]::clone).toArray(double[][]::new);
    }

    /** Returns the sum of the other views' scores, at unit length. */
    public double[] computeTarget(int view) {
        return Vectors.normalize(views.computeTarget(scores, view));
    }

    /** Returns how many features pass the threshold: at most half, unless the rest are under half the weakest of them. */
    public int countSupport(int view) {
        if (views.isOutcome(view)) {
            return views.design(view).varying();
        }
        double threshold = computeThreshold(view);
        double[] sizes =
                Arrays.stream(correlations[view]).map(Math::abs).sorted().toArray();
        int count = (int) Arrays.stream(sizes).filter(size -> size > threshold).count();
        int varying = views.design(view).varying();
        boolean separated = count < varying && sizes[sizes.length - count - 1] < sizes[sizes.length - count] / 2;
        return separated ? count : Math.min(count, (varying + 1) / 2);
    }

    /** Returns the indices of the {@code count} features of a view that correlate most with the target. */
    public int[] selectFeatures(int view, int count) {
        return Selection.largestMagnitudes(correlations[view], count);
    }

    /** Returns the soft threshold that leaves {@link #countSupport} of a view's {@code covariances} with the target. */
    public double findSoftThreshold(int view, double[] covariances) {
        double[] sizes = Arrays.stream(covariances).map(Math::abs).sorted().toArray();
        int index = sizes.length - countSupport(view);
        double midpoint = (sizes[index] + (index > 0 ? sizes[index - 1] : 0)) / 2;
        // Features that tie for the largest covariance must all stay above the threshold.
        return Math.min(midpoint, 0.999 * sizes[sizes.length - 1]);
    }

    private double computeThreshold(int view) {
        if (views.isOutcome(view)) {
            return 0;
        }
        double largest = Vectors.maxAbs(correlations[view]);
        return Math.max(
                MIN_RELATIVE_THRESHOLD * largest,
                Math.min(computeNoiseLevel(views, view), MAX_RELATIVE_THRESHOLD * largest));
    }

    private double computeObjective() {
        return IntStream.range(0, scores.length)
                .mapToDouble(view -> sumSquaredExcess(correlations[view], computeNoiseLevel(views, view)))
                .sum();
    }

    /**
     * Returns the column of the narrowest view whose correlations with the next narrowest most exceed the noise level, or
     * zeros if none does. Beyond {@link #MAX_SEARCH_OPERATIONS}, evenly spaced columns are searched.
     */
    private static double[] findSeedFeature(Problem normalized) {
        int[] order = Matrices.descendingOrder(
                Arrays.stream(normalized.widths()).mapToDouble(width -> -width).toArray());
        Design source = normalized.design(order[0]);
        Design other = normalized.design(order[1]);
        double threshold = computeNoiseLevel(normalized, order[1]);
        int count = (int) Math.min(source.columns(), MAX_SEARCH_OPERATIONS / other.rows() / other.columns());
        int blockSize = Math.max(16, SEARCH_BLOCK_CELLS / other.columns());
        double[] seed = new double[source.rows()];
        double largest = 0;
        for (int from = 0; from < count; from += blockSize) {
            Design block = source.select(IntStream.range(from, Math.min(count, from + blockSize))
                    .map(index -> (int) ((long) index * source.columns() / count))
                    .toArray());
            DMatrixRMaj products = Products.transposeTimes(block, other);
            for (int row = 0; row < products.numRows; row++) {
                double excess = sumSquaredExcess(Matrices.rows(products, row, 1).data, threshold);
                if (excess > largest) {
                    largest = excess;
                    seed = block.column(row);
                }
            }
        }
        return seed;
    }

    private static double sumSquaredExcess(double[] values, double threshold) {
        double sum = 0;
        for (double value : values) {
            double excess = Math.abs(value) - threshold;
            sum += excess > 0 ? excess * excess : 0;
        }
        return sum;
    }
}
