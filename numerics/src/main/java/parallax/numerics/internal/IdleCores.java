package parallax.numerics.internal;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * A count of the cores that a fit may use and its chains do not. A hot loop takes only those, so it neither exceeds the
 * fit's {@code threads} nor delays another chain. Outside a fit with a limit, all threads share one count.
 */
public final class IdleCores {
    private static final IdleCores SHARED = new IdleCores(Runtime.getRuntime().availableProcessors() - 1);
    private static final ThreadLocal<IdleCores> CURRENT = ThreadLocal.withInitial(() -> SHARED);

    /** The caller's wait for the last tasks is shorter than a context switch, unless their thread was descheduled. */
    private static final int MAX_SPINS = 2000;

    private final Semaphore permits;

    /** Starts at {@code count}, which is negative while tasks wait for a core. */
    public IdleCores(int count) {
        permits = new Semaphore(count);
    }

    /** Runs {@code work} on this thread, with this count for its loops. */
    public <T> T runWithin(Supplier<T> work) {
        IdleCores outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Counts one more core as idle. */
    public void release() {
        permits.release();
    }

    /** Runs tasks 0 to {@code count - 1} on this thread and on idle cores. If several fail, the lowest one's exception is thrown. */
    public static void forEach(int count, IntConsumer task) {
        Semaphore permits = CURRENT.get().permits;
        int maxWorkers = Math.min(count - 1, ForkJoinPool.getCommonPoolParallelism());
        Batch batch = new Batch(count, task);
        // A worker that starts too late returns its own permit, so that a busy pool cannot collect one for each call.
        AtomicInteger unstartedCount = new AtomicInteger();
        int workerCount = 0;
        try {
            for (; workerCount < maxWorkers && permits.tryAcquire(); workerCount++) {
                unstartedCount.incrementAndGet();
                ForkJoinPool.commonPool().execute(() -> {
                    if (unstartedCount.getAndDecrement() > 0) {
                        batch.run();
                    } else {
                        permits.release();
                    }
                });
            }
            batch.run();
            batch.awaitCompletion();
        } finally {
            permits.release(workerCount - unstartedCount.getAndSet(0));
        }
    }

    /** Tasks that threads claim one at a time, so that the caller never waits for a worker to start. */
    private static final class Batch {
        private final IntConsumer task;
        private final Throwable[] failures;
        private final AtomicInteger nextIndex = new AtomicInteger();
        private final Semaphore completed = new Semaphore(0);

        Batch(int count, IntConsumer task) {
            this.task = task;
            this.failures = new Throwable[count];
        }

        void run() {
            for (int index = nextIndex.getAndIncrement();
                    index < failures.length;
                    index = nextIndex.getAndIncrement()) {
                try {
                    task.accept(index);
                } catch (RuntimeException | Error failure) {
                    failures[index] = failure;
                }
                completed.release();
            }
        }

        void awaitCompletion() {
            for (int spins = 0; spins < MAX_SPINS && completed.availablePermits() < failures.length; spins++) {
                Thread.onSpinWait();
            }
            completed.acquireUninterruptibly(failures.length);
            for (Throwable failure : failures) {
                if (failure instanceof Error error) {
                    throw error;
                } else if (failure instanceof RuntimeException exception) {
                    throw exception;
                }
            }
        }
    }
}
