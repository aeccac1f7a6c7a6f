package parallax.inference.nuts.internal.trajectory;

/** The mean Metropolis acceptance of the points that a transition proposed, which tunes the step size. */
final class AcceptanceStatistic {
    private int count;
    private double sum;
    private double symmetricSum;

    void clear() {
        count = 0;
        sum = 0;
        symmetricSum = 0;
    }

    /** A point after a refined step counts as rejected, or adaptation would see no reason to keep the macro step small. */
    void add(double logWeight, boolean wasRefined) {
        count++;
        if (!wasRefined) {
            double smaller = Math.exp(-Math.abs(logWeight));
            sum += logWeight < 0 ? smaller : 1;
            symmetricSum += 2 * smaller / (1 + smaller);
        }
    }

    double getMean() {
        return sum / count;
    }

    double getSymmetricMean() {
        return symmetricSum / count;
    }
}
