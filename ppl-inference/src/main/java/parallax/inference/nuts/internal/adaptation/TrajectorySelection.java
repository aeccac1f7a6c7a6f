package parallax.inference.nuts.internal.adaptation;

import parallax.numerics.internal.statistics.RunningVariance;

/**
 * Chooses between NUTS and static trajectories, and the time of those. A quarter period gives an independent draw of a standard normal,
 * where NUTS must run for over half a period to see a U-turn. The evidence is the lag-1 autocorrelation of the slowest coordinate since the
 * latest change.
 */
final class TrajectorySelection {
    private static final int CHECK_INTERVAL = 20;

    /** Static trajectories serve for draws only after so many have been checked. */
    private static final int MIN_TRIAL_LENGTH = 60;

    /** With fewer, chance would explain the autocorrelation even of a coordinate that hardly moves. */
    private static final double MIN_DRAWS_PER_LOG_DIMENSION = 6;

    /** NUTS runs for half a period to a whole one on a standard normal. */
    private static final double MAX_NUTS_TIME = 2.4 * Math.PI;

    /** A little over a quarter period offsets the correlation that rejections cause. */
    private static final double MIN_STATIC_TIME = 1.65;

    /** In a longer time, a coordinate that the metric fits would come near its mirror image, and its square would not mix. */
    private static final double MAX_STATIC_TIME = 2.4;

    /** Where the slowest coordinate needs a longer time than this, NUTS is as cheap. */
    private static final double MAX_REQUIRED_TIME = 2.8;

    private static final double MAX_AUTOCORRELATION = 0.2;

    private final int lastIteration;
    private double staticTime;
    private int nextTrial = CHECK_INTERVAL;
    private int retryDelay = 2 * CHECK_INTERVAL;

    private double[] previous;
    private RunningVariance positions;
    private double[] squaredJumps;
    private double totalTime;

    /** The choice is final after {@code lastIteration}. */
    TrajectorySelection(double[] start, int lastIteration) {
        this.lastIteration = lastIteration;
        previous = start.clone();
        positions = new RunningVariance(start.length);
        squaredJumps = new double[start.length];
    }

    /** Learns from a transition with this integration time, and returns the time of static trajectories from now on, or 0 for NUTS. */
    double update(int iteration, double[] position, double time) {
        positions.add(position);
        for (int i = 0; i < position.length; i++) {
            double jump = position[i] - previous[i];
            squaredJumps[i] += jump * jump;
            previous[i] = position[i];
        }
        totalTime += time;
        if (iteration <= lastIteration && positions.getCount() % CHECK_INTERVAL == 0) {
            if (staticTime > 0) {
                checkStaticTrajectories(iteration);
            } else if (iteration >= nextTrial
                    && positions.getCount() >= MIN_DRAWS_PER_LOG_DIMENSION * Math.log(position.length)) {
                boolean isPromising = totalTime < MAX_NUTS_TIME * positions.getCount()
                        && estimateMaxAutocorrelation() < MAX_AUTOCORRELATION;
                restart(isPromising && iteration + MIN_TRIAL_LENGTH <= lastIteration ? MIN_STATIC_TIME : 0);
            }
        }
        return staticTime;
    }

    /** Starts afresh at a position in other coordinates, and returns the time of static trajectories. */
    double moveTo(double[] position) {
        previous = position.clone();
        restart(staticTime);
        return staticTime;
    }

    private void checkStaticTrajectories(int iteration) {
        if (estimateMaxAutocorrelation() < MAX_AUTOCORRELATION) {
            return;
        }
        // The autocorrelation is the cosine of the angle that the coordinate turns through.
        double longer = staticTime * Math.acos(MAX_AUTOCORRELATION) / Math.acos(computeMaxAutocorrelation());
        if (staticTime < MAX_STATIC_TIME && longer <= MAX_REQUIRED_TIME) {
            restart(Math.min(longer, MAX_STATIC_TIME));
        } else {
            restart(0);
            nextTrial = iteration + retryDelay;
            retryDelay *= 2;
        }
    }

    private double computeMaxAutocorrelation() {
        double largest = -1;
        for (int i = 0; i < squaredJumps.length; i++) {
            largest = Math.max(largest, 1 - squaredJumps[i] / (2 * positions.getCount() * positions.getVariance(i)));
        }
        return largest;
    }

    /** The largest, less what the largest of so many estimates gains by chance, on Fisher's z scale. */
    private double estimateMaxAutocorrelation() {
        double largest = computeMaxAutocorrelation();
        double z = Math.log((1 + largest) / (1 - largest)) / 2;
        return Math.tanh(z - Math.sqrt(2 * Math.log(squaredJumps.length) / positions.getCount()));
    }

    private void restart(double newStaticTime) {
        staticTime = newStaticTime;
        positions = new RunningVariance(previous.length);
        squaredJumps = new double[previous.length];
        totalTime = 0;
    }
}
