package parallax.diagnostics;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.numbers.gamma.InverseErfc;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;

/**
 * How well chains have explored one quantity, as defined by Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021) and
 * computed by R's {@code posterior}. Every figure is NaN for a quantity that is constant or not finite.
 *
 * @param rhat rank-normalised split R-hat, the larger of the bulk and the folded one
 * @param bulkEss the effective sample size for the centre of the distribution
 * @param tailEss the effective sample size for its 5% and 95% quantiles
 * @param mcseMean the Monte Carlo standard error of the mean
 * @param mcseSd the Monte Carlo standard error of the standard deviation
 */
public record Convergence(double rhat, double bulkEss, double tailEss, double mcseMean, double mcseSd) {
    private static final Convergence UNDEFINED =
            new Convergence(Double.NaN, Double.NaN, Double.NaN, Double.NaN, Double.NaN);

    /** The scores for the latest number of draws, which all the quantities of one fit share. */
    private static final AtomicReference<double[]> NORMAL_SCORES = new AtomicReference<>(new double[0]);

    /** Diagnoses draws that lie chain after chain. */
    public static Convergence of(double[] draws, int chains) {
        return of(draws, chains, Statistics.order(draws));
    }

    /** The same, for a caller that has the positions of the draws from the smallest to the largest. */
    public static Convergence of(double[] draws, int chains, int[] order) {
        double range = draws[order[order.length - 1]] - draws[order[0]];
        if (draws.length < 4 * chains || !(range > 0 && Double.isFinite(range))) {
            return UNDEFINED;
        }
        double[] halves = halves(draws, chains);
        int pieces = 2 * chains;
        int[] halvesOrder = halves.length == draws.length ? order : Statistics.order(halves);
        // Each series in turn overwrites this one.
        double[] series = new double[halves.length];

        Autocorrelation bulk = new Autocorrelation(normalScores(halves, halvesOrder, series), pieces);
        double bulkRhat = bulk.rhat();
        double bulkEss = bulk.effectiveSize();
        double[] folded = computeDistances(halves, Statistics.quantile(draws, order, 0.5));
        double foldedRhat =
                new Autocorrelation(normalScores(folded, foldOrder(halvesOrder, folded), series), pieces).rhat();
        double tailEss = Math.min(
                computeQuantileEss(halves, pieces, Statistics.quantile(draws, order, 0.05), series),
                computeQuantileEss(halves, pieces, Statistics.quantile(draws, order, 0.95), series));
        System.arraycopy(halves, 0, series, 0, series.length);
        double meanEss = new Autocorrelation(series, pieces).effectiveSize();

        int count = draws.length;
        double[] squares = squareDeviations(draws, Vectors.sum(draws, 0, count) / count);
        double meanSquare = Vectors.sum(squares, 0, count) / count;
        double spreadOfSquares = Math.max(0, Vectors.dot(squares, squares) / count - meanSquare * meanSquare);
        double squaresEss = new Autocorrelation(halves(squares, chains), pieces).effectiveSize();
        return new Convergence(
                Double.isNaN(foldedRhat) ? bulkRhat : Math.max(bulkRhat, foldedRhat),
                bulkEss,
                tailEss,
                Math.sqrt(meanSquare * count / (count - 1) / meanEss),
                Math.sqrt(spreadOfSquares / squaresEss / meanSquare / 4));
    }

    /** The effective sample size for the mean of draws that lie chain after chain, without splitting the chains. */
    public static double effectiveSize(double[] draws, int chains) {
        return new Autocorrelation(draws.clone(), chains).effectiveSize();
    }

    /** The effective sample size for the mean of draws that lie chain after chain, with each chain split in two. */
    public static double meanEss(double[] draws, int chains) {
        return effectiveSize(halves(draws, chains), 2 * chains);
    }

    /** The energy Bayesian fraction of missing information of one chain. Under 0.3, it struggles to change energy. */
    public static double energyBfmi(double[] energies) {
        double jumps = 0;
        for (int i = 1; i < energies.length; i++) {
            jumps += (energies[i] - energies[i - 1]) * (energies[i] - energies[i - 1]);
        }
        return jumps == 0 ? Double.NaN : jumps / energies.length / Statistics.variance(energies);
    }

    private static double computeQuantileEss(double[] halves, int pieces, double quantile, double[] indicators) {
        for (int i = 0; i < halves.length; i++) {
            indicators[i] = halves[i] <= quantile ? 1 : 0;
        }
        return new Autocorrelation(indicators, pieces).effectiveSize();
    }

    /** Each chain's two halves in turn; an odd length loses its middle draw. */
    private static double[] halves(double[] draws, int chains) {
        int length = draws.length / chains;
        if (length % 2 == 0 && draws.length % chains == 0) {
            return draws;
        }
        int half = length / 2;
        double[] halves = new double[2 * half * chains];
        for (int chain = 0; chain < chains; chain++) {
            System.arraycopy(draws, chain * length, halves, 2 * chain * half, half);
            System.arraycopy(draws, (chain + 1) * length - half, halves, (2 * chain + 1) * half, half);
        }
        return halves;
    }

    /** The order of distances from a point, which fall and then rise along the {@code order} of the values. */
    private static int[] foldOrder(int[] order, double[] distances) {
        int[] folded = new int[order.length];
        for (int low = 0, high = order.length - 1; low <= high; ) {
            // Either end is as likely, so a branch would be mispredicted half of the time.
            int takesLow = (int) (Double.doubleToRawLongBits(distances[order[high]] - distances[order[low]]) >>> 63);
            folded[high - low] = order[high - takesLow * (high - low)];
            low += takesLow;
            high -= 1 - takesLow;
        }
        return folded;
    }

    /** Overwrites {@code scores} with the normal quantile of each value's rank, and returns it. Ties share their mean rank. */
    private static double[] normalScores(double[] values, int[] order, double[] scores) {
        double[] byTwiceRank = scoreTable(values.length);

        int first = 0;
        while (first < order.length) {
            int last = first;
            while (last + 1 < order.length && values[order[last + 1]] == values[order[first]]) {
                last++;
            }
            for (int i = first; i <= last; i++) {
                scores[order[i]] = byTwiceRank[first + last];
            }
            first = last + 1;
        }
        return scores;
    }

    private static double[] scoreTable(int count) {
        double[] table = Objects.requireNonNull(NORMAL_SCORES.get());
        if (table.length != 2 * count - 1) {
            table = new double[2 * count - 1];
            Arrays.setAll(table, i -> -Math.sqrt(2) * InverseErfc.value(2 * (i / 2.0 + 0.625) / (count + 0.25)));
            NORMAL_SCORES.set(table);
        }
        return table;
    }

    /** A loop in {@link #of} would have the JIT compile that early with all its callees inlined, which takes longer than the diagnostics. */
    private static double[] squareDeviations(double[] values, double centre) {
        double[] squares = new double[values.length];
        for (int i = 0; i < squares.length; i++) {
            squares[i] = (values[i] - centre) * (values[i] - centre);
        }
        return squares;
    }

    private static double[] computeDistances(double[] values, double centre) {
        double[] distances = new double[values.length];
        for (int i = 0; i < distances.length; i++) {
            distances[i] = Math.abs(values[i] - centre);
        }
        return distances;
    }
}
