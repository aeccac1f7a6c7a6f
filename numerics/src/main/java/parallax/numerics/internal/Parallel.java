package parallax.numerics.internal;

import java.util.concurrent.CancellationException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs numbered tasks on the common pool. Callers split work by its size alone, so no thread count changes a result. */
public final class Parallel {
    private static final long CELLS_PER_CHUNK = 150_000;
    private static final int MAX_CHUNKS = 8;

    /** Work on the indices from {@code from} up to but not including {@code to}. */
    @FunctionalInterface
    public interface RangeTask {
        /** Does the work. */
        void run(int from, int to);
    }

    /** Adds the terms from {@code from} up to but not including {@code to}. */
    @FunctionalInterface
    public interface RangeAccumulator {
        /** Adds them to {@code sum}. */
        void add(int from, int to, double[] sum);
    }

    private Parallel() {}

    /**
     * Runs tasks 0 to {@code count - 1} and waits for them. If several fail, the lowest one's exception is thrown.
     *
     * @throws CancellationException if the calling thread is interrupted
     */
    public static void forEach(int count, IntConsumer task) {
        if (count == 1) {
            task.accept(0);
            return;
        }
        Thread caller = Thread.currentThread();
        RuntimeException[] failures = new RuntimeException[count];
        IntStream.range(0, count).parallel().forEach(i -> {
            try {
                if (caller.isInterrupted()) {
                    throw new CancellationException("The fit was interrupted.");
                }
                task.accept(i);
            } catch (RuntimeException failure) {
                failures[i] = failure;
            }
        });
        for (RuntimeException failure : failures) {
            if (failure != null) {
                throw failure;
            }
        }
    }

    private static int countChunks(long cells) {
        return Integer.highestOneBit((int) Math.max(1, Math.min(MAX_CHUNKS, cells / CELLS_PER_CHUNK)));
    }

    /** Partitions [0, {@code length}) into ranges, which run in parallel if {@code cells} fills at least two chunks. */
    public static void split(int length, long cells, RangeTask work) {
        int chunkCount = countChunks(cells);
        forEach(
                chunkCount,
                chunk -> work.run(boundary(length, chunk, chunkCount), boundary(length, chunk + 1, chunkCount)));
    }

    /** Returns the sum of {@code count} vectors of the given length, in parallel if they fill at least two chunks. */
    public static double[] sum(int count, int length, RangeAccumulator terms) {
        int chunkCount = countChunks((long) count * length);
        double[][] sums = new double[chunkCount][];
        forEach(chunkCount, chunk -> {
            sums[chunk] = new double[length];
            terms.add(boundary(count, chunk, chunkCount), boundary(count, chunk + 1, chunkCount), sums[chunk]);
        });
        for (int chunk = 1; chunk < chunkCount; chunk++) {
            Vectors.addScaled(1, sums[chunk], sums[0]);
        }
        return sums[0];
    }

    /** Returns the start index of chunk {@code chunk}, of {@code countChunks} near-equal ones. */
    public static int boundary(int length, int chunk, int chunkCount) {
        return (int) ((long) length * chunk / chunkCount);
    }
}
