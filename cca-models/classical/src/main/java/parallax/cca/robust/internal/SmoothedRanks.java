package parallax.cca.robust.internal;

import parallax.numerics.internal.Vectors;

/**
 * Centred ranks as a differentiable function of the values, in linear time. A bounded monotone map puts each value between two
 * nodes of a grid, which share its count; its rank is the cumulative count, interpolated between those nodes.
 */
final class SmoothedRanks {
    /** Keeps a square finite. The map is flat long before this. */
    private static final double MAX_VALUE = 1e100;

    private final int binCount;
    private final int[] bins;
    private final double[] fractions;
    /** The derivative of each value's position on the grid. */
    private final double[] derivatives;

    private final double[] cumulativeCounts;
    private final double[] ranks;

    /** Ranks values whose bulk has about unit scale around {@code centre}. */
    SmoothedRanks(double[] values, double centre, int binCount) {
        this.binCount = binCount;
        int n = values.length;
        bins = new int[n];
        fractions = new double[n];
        derivatives = new double[n];
        for (int row = 0; row < n; row++) {
            double value = Math.max(-MAX_VALUE, Math.min(MAX_VALUE, values[row] - centre));
            double inverseLength = 1 / Math.sqrt(2 + value * value);
            double position = binCount * (1 + value * inverseLength) / 2;
            bins[row] = Math.min(binCount - 1, (int) position);
            fractions[row] = position - bins[row];
            derivatives[row] = binCount * inverseLength * inverseLength * inverseLength;
        }
        cumulativeCounts = accumulate(Vectors.filled(n, 1));
        ranks = new double[n];
        for (int row = 0; row < n; row++) {
            ranks[row] = cumulativeCounts[bins[row]] + fractions[row] * getIncrement(cumulativeCounts, row) - n / 2.0;
        }
    }

    double[] getRanks() {
        return ranks;
    }

    /** Returns the gradient in the values, given that in the ranks. A value moves its own rank, and those that it passes. */
    double[] backpropagate(double[] adjoints) {
        double[] cumulativeAdjoints = accumulate(adjoints);
        double[] gradient = new double[adjoints.length];
        for (int row = 0; row < gradient.length; row++) {
            gradient[row] = derivatives[row]
                    * (adjoints[row] * getIncrement(cumulativeCounts, row) - getIncrement(cumulativeAdjoints, row));
        }
        return gradient;
    }

    /** Returns for each node the weight of the nodes below it, plus half of its own. */
    private double[] accumulate(double[] weights) {
        double[] sums = new double[binCount + 1];
        for (int row = 0; row < weights.length; row++) {
            sums[bins[row]] += (1 - fractions[row]) * weights[row];
            sums[bins[row] + 1] += fractions[row] * weights[row];
        }
        double below = 0;
        for (int node = 0; node < sums.length; node++) {
            double own = sums[node];
            sums[node] = below + own / 2;
            below += own;
        }
        return sums;
    }

    private double getIncrement(double[] byNode, int row) {
        return byNode[bins[row] + 1] - byNode[bins[row]];
    }
}
