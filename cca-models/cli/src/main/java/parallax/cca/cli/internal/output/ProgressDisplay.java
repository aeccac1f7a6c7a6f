package parallax.cca.cli.internal.output;

import java.io.PrintWriter;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import parallax.Progress;

/** A progress bar that appears once a fit has proved slow: redrawn in place on a terminal, a line at a time in a log. */
public final class ProgressDisplay implements Progress, AutoCloseable {
    private static final int WIDTH = 79;

    /** The launcher sets this, since Java cannot tell whether standard error is a terminal. */
    private static final boolean TERMINAL = Boolean.getBoolean("parallax.terminal");

    private static final long DISPLAY_DELAY_NANOS = TERMINAL ? 400_000_000 : 5_000_000_000L;

    private final String task;
    private final PrintWriter err;
    private final long start = System.nanoTime();
    private @Nullable ProgressBar bar;
    private volatile boolean closed;

    public ProgressDisplay(String task, PrintWriter err) {
        this.task = task;
        this.err = err;
    }

    @Override
    public synchronized void report(long done, long total) {
        if (bar == null && System.nanoTime() - start > DISPLAY_DELAY_NANOS) {
            bar = new ProgressBarBuilder()
                    .setTaskName(task)
                    .setInitialMax(total)
                    .startsFrom(done, Duration.ofNanos(System.nanoTime() - start))
                    .hideEta() // The total is often only a limit.
                    .continuousUpdate()
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(TERMINAL ? 100 : 5000)
                    .setConsumer(new DelegatingProgressBarConsumer(this::draw, WIDTH))
                    .build();
        }
        // Threads report out of order, so only a report of 0, from a refit, moves the bar back.
        if (bar != null && (done > bar.getCurrent() || done == 0 || total != bar.getMax())) {
            bar.maxHint(total).stepTo(done);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (bar != null) {
            bar.close();
            if (TERMINAL) {
                err.print(" ".repeat(WIDTH) + "\r");
                err.flush();
            }
        }
    }

    private void draw(String line) {
        if (!closed) {
            err.print(line + (TERMINAL ? "\r" : System.lineSeparator()));
            err.flush();
        }
    }
}
