package parallax.numerics.internal.statistics;

/** Welford's running mean and sum of squared deviations, coordinate by coordinate. For one thread. */
public final class RunningVariance {
    private final double[] means;
    private final double[] scatters;
    private long count;

    public RunningVariance(int dimension) {
        means = new double[dimension];
        scatters = new double[dimension];
    }

    public void add(double... values) {
        double share = 1.0 / ++count;
        for (int i = 0; i < means.length; i++) {
            double delta = values[i] - means[i];
            means[i] += share * delta;
            scatters[i] += delta * (values[i] - means[i]);
        }
    }

    /** Adds {@code blockCount} vectors with these means and sums of squared deviations (Chan, Golub and LeVeque 1979). */
    public void addBlock(long blockCount, double[] blockMeans, double[] blockScatters) {
        double share = (double) blockCount / (double) (count + blockCount);
        for (int i = 0; i < means.length; i++) {
            double delta = blockMeans[i] - means[i];
            scatters[i] += blockScatters[i] + delta * delta * (double) count * share;
            means[i] += delta * share;
        }
        count += blockCount;
    }

    public long getCount() {
        return count;
    }

    public double getMean(int coordinate) {
        return means[coordinate];
    }

    /** Returns the variance with divisor n. */
    public double getVariance(int coordinate) {
        return scatters[coordinate] / (double) count;
    }
}
