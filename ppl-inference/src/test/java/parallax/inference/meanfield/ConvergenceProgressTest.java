package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import parallax.graph.Expr;
import parallax.tensor.Dim;

class ConvergenceProgressTest {
    @Test
    void aFitFarBelowItsCapReportsTheWholeRange() {
        Random random = new Random(1);
        Dim truth = Dim.of("truth", 2);
        Expr table = Examples.table(
                random, Examples.normal(random, Dim.of("row", 40), truth), truth, Dim.of("column", 8), 0.5);
        List<Double> shares = new CopyOnWriteArrayList<>();

        MeanField.defaults()
                .restarts(1)
                .fit(
                        Examples.pca(Examples.withMissingCells(table, 0.2, random), 4, 1e-3),
                        (done, total) -> shares.add((double) done / total));

        assertThat(shares).isSorted().startsWith(0.0).endsWith(1.0).containsOnlyOnce(1.0);
        assertThat(shares).anyMatch(share -> share > 0.1 && share < 0.4).anyMatch(share -> share > 0.6 && share < 0.9);
    }

    @Test
    void theTimerReportsWhileNoSweepEnds() throws InterruptedException {
        CountDownLatch reported = new CountDownLatch(1);
        try (ConvergenceProgress progress = new ConvergenceProgress((done, total) -> reported.countDown(), 1)) {
            progress.startTimer();
            assertThat(reported.await(1, TimeUnit.MINUTES)).isTrue();
        }
    }
}
