package parallax.benchmarks.sweep;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Times features, and notes the memory that each allocates on threads that were there before and after. */
final class Stopwatch {
    private static final long LIMIT_SECONDS = 6;
    private static final double WARM_SECONDS = 0.04;

    /** A quicker first run is repeated, since loading classes or OpenBLAS may be much of it. */
    private static final double ONCE_SECONDS = 1;

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** One measurement. {@code fault} is empty unless the feature failed or was stopped. */
    record Timing(String feature, String size, double seconds, double megabytes, String fault) {}

    final List<Timing> timings = new ArrayList<>();
    private final ExecutorService worker = Executors.newSingleThreadExecutor();

    /** Takes the best of as many runs as fit in a moment, or the only run of a cold input. Empty on a fault. */
    <T> Optional<T> time(String feature, Size size, Callable<T> work) throws InterruptedException, ExecutionException {
        Future<T> task = worker.submit(() -> {
            double best = Double.POSITIVE_INFINITY;
            double spent = 0;
            for (int run = 1; ; run++) {
                long[] threads = THREADS.getAllThreadIds();
                long[] before = THREADS.getThreadAllocatedBytes(threads);
                long start = System.nanoTime();
                T result = work.call();
                double seconds = (System.nanoTime() - start) / 1e9;
                best = Math.min(best, seconds);
                spent += seconds;
                if (size.name().equals("cold") || spent > (run == 1 ? ONCE_SECONDS : WARM_SECONDS)) {
                    timings.add(new Timing(feature, size.name(), best, megabytesSince(threads, before), ""));
                    return result;
                }
            }
        });
        long start = System.nanoTime();
        String fault = "stopped";
        try {
            return Optional.of(task.get(LIMIT_SECONDS, TimeUnit.SECONDS));
        } catch (TimeoutException slow) {
            task.cancel(true);
            worker.submit(() -> {}).get();
        } catch (ExecutionException failure) {
            fault = String.valueOf(failure.getCause());
        }
        timings.add(new Timing(feature, size.name(), (System.nanoTime() - start) / 1e9, 0, fault));
        return Optional.empty();
    }

    private static double megabytesSince(long[] threads, long[] before) {
        long[] after = THREADS.getThreadAllocatedBytes(threads);
        return IntStream.range(0, threads.length)
                        .mapToLong(i -> Math.max(0, after[i] - before[i]))
                        .sum()
                / 1e6;
    }
}
