package parallax;

import java.util.concurrent.CancellationException;

/** A callback for the progress of a fit. Parallel work calls it from several threads. */
@FunctionalInterface
public interface Progress {
    /** Ignores every report. */
    Progress NONE = (done, total) -> {};

    /** Reports that {@code done} of at most {@code total} steps are finished. */
    void report(long done, long total);

    /**
     * Ends a long computation whose thread was interrupted, and leaves the interrupt flag set.
     *
     * @throws CancellationException if the current thread is interrupted
     */
    static void stopIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("The fit was interrupted.");
        }
    }
}
