package parallax.inference.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.numerics.internal.IdleCores;

/** Runs chains on threads of their own, which, unlike those of the common pool, can be interrupted. */
public final class ChainThreads {
    private ChainThreads() {}

    /** The result of each chain. The first failure, or an interruption, stops them all. Large loops use the threads that chains leave idle. */
    public static <T> List<T> run(int chains, int threads, IntFunction<T> task) {
        IdleCores idleCores = new IdleCores(threads - chains);
        IntFunction<T> chain = number -> {
            T result = idleCores.runWithin(() -> task.apply(number));
            idleCores.release();
            return result;
        };
        if (Math.min(chains, threads) == 1) {
            return IntStream.range(0, chains).mapToObj(chain).toList();
        }
        ExecutorService pool = Executors.newFixedThreadPool(Math.min(chains, threads));
        try {
            CompletionService<T> finished = new ExecutorCompletionService<>(pool);
            List<Future<T>> futures = IntStream.range(0, chains)
                    .mapToObj(number -> finished.submit(() -> chain.apply(number)))
                    .toList();
            for (int i = 0; i < chains; i++) {
                finished.take().get();
            }
            List<T> results = new ArrayList<>();
            for (Future<T> future : futures) {
                results.add(future.get());
            }
            return results;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("The fit was interrupted.");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } finally {
            pool.shutdownNow();
        }
    }
}
