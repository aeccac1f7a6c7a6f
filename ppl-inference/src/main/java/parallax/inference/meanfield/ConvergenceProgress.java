package parallax.inference.meanfield;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import parallax.Progress;

/**
 * Reports how far a fit has converged, in thousandths: the share of the way from a start's largest gain down to the stopping threshold, on a log scale.
 * It never falls. A timer repeats it each second, so that neither the start nor a long sweep is silent.
 */
final class ConvergenceProgress implements CoordinateAscent.SweepListener, AutoCloseable {
    private static final long TOTAL = 1000;

    /** The rest of a start's share is for the moves that may follow convergence. */
    private static final double SHARE_AT_THRESHOLD = 0.95;

    private final Progress progress;
    private final int startCount;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "parallax-progress");
        thread.setDaemon(true);
        return thread;
    });

    private int startIndex;
    private double largestGain;
    private long done;
    private boolean closed;

    ConvergenceProgress(Progress progress, int startCount) {
        this.progress = progress;
        this.startCount = startCount;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A callback that throws does so on the fit's own thread too.
    void startTimer() {
        if (!progress.equals(Progress.NONE)) {
            timer.scheduleWithFixedDelay(this::report, 1, 1, TimeUnit.SECONDS);
        }
    }

    synchronized void beginStart(int index) {
        startIndex = index;
        largestGain = 0;
        advance(0);
    }

    @Override
    public synchronized void recordSweep(double gain, double threshold, double shareOfCap) {
        largestGain = Math.max(largestGain, gain);
        double share = gain <= threshold ? 1 : Math.log(largestGain / gain) / Math.log(largestGain / threshold);
        advance(SHARE_AT_THRESHOLD * Math.max(share, shareOfCap));
    }

    synchronized void finish() {
        done = TOTAL;
        report();
        close();
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.shutdown();
    }

    private void advance(double shareOfStart) {
        done = Math.max(done, (long) (TOTAL * (startIndex + shareOfStart) / startCount));
        report();
    }

    private synchronized void report() {
        if (!closed) {
            progress.report(done, TOTAL);
        }
    }
}
