package parallax.numerics.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

class IdleCoresTest {
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    @Test
    void tasksStayOnTheCallersThreadWhileChainsWaitForACore() {
        IdleCores cores = new IdleCores(-1);
        cores.release();

        runTasks(cores, 1000, index -> threads.add(Thread.currentThread()));

        assertThat(threads).containsExactly(Thread.currentThread());
    }

    @Test
    void anIdleCoreIsUsedByEachCallInTurn() {
        IdleCores cores = new IdleCores(1);
        for (int call = 0; call < 20; call++) {
            CountDownLatch started = new CountDownLatch(2);
            runTasks(cores, 2, index -> {
                started.countDown();
                assertThat(awaitLatch(started)).isTrue();
            });
        }
    }

    @Test
    void everyTaskRunsOnceAndTheLowestFailureIsThrown() {
        AtomicIntegerArray runCounts = new AtomicIntegerArray(64);

        assertThatThrownBy(() -> runTasks(new IdleCores(3), runCounts.length(), index -> {
                    runCounts.incrementAndGet(index);
                    if (index % 10 == 7) {
                        throw new IllegalStateException("task " + index);
                    }
                }))
                .hasMessage("task 7");
        for (int index = 0; index < runCounts.length(); index++) {
            assertThat(runCounts.get(index)).isOne();
        }
    }

    private static void runTasks(IdleCores cores, int count, IntConsumer task) {
        cores.runWithin(() -> {
            IdleCores.forEach(count, task);
            return count;
        });
    }

    private static boolean awaitLatch(CountDownLatch latch) {
        try {
            return latch.await(60, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
