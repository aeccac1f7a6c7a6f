package parallax.cca.sparse.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import parallax.cca.classical.internal.solve.Design;
import parallax.numerics.internal.Vectors;

/** The two devices that save sweeps and passes must not change an answer. */
class ShortcutsTest {
    @Property(tries = 30, seed = "1")
    void aScreenKeepsEveryEntryThatReachesItsThreshold(@ForAll long seed) {
        Random random = new Random(seed);
        Design design = Design.of(RandomMatrices_DDRM.rectangleGaussian(12, 400, 0, 1, random));
        Screen screen = new Screen(design);
        double[] target = random.doubles(12, -1, 1).toArray();
        int skipped = 0;
        for (double drift = 1; drift > 1e-6; drift /= 4) {
            Vectors.addScaled(drift, random.doubles(12, -1, 1).toArray(), Vectors.scale(-1.5, target));
            double[] exact = design.transposeTimes(target);
            double threshold = 0.8 * Vectors.maxAbs(exact);
            double[] screened = screen.product(target, threshold);
            for (int j = 0; j < exact.length; j++) {
                if (screened[j] == 0 && Math.abs(exact[j]) < threshold) {
                    skipped++;
                } else {
                    assertThat(screened[j]).isCloseTo(exact[j], within(1e-12 * threshold));
                }
            }
        }
        assertThat(skipped).isPositive();
    }

    @Test
    void shrinkingModesEndAtOnceAndAGrowingOneIsNotPulledBack() {
        assertThat(after(8, 0.9999, 0.99, 0.5)).containsExactly(new double[] {1, 1, 1}, within(1e-9));
        assertThat(after(40, 1.01, 0.9, 0.5)[0]).isGreaterThan(1.001);
    }

    /** Iterates a map that multiplies each coordinate's distance from 1 by its rate, from just beside that point. */
    private static double[] after(int steps, double... rates) {
        Extrapolation extrapolation = new Extrapolation();
        double[] point = Vectors.filled(rates.length, 1.001);
        for (int step = 0; step < steps; step++) {
            double[] from = point;
            point = extrapolation.next(
                    from,
                    IntStream.range(0, rates.length)
                            .mapToDouble(j -> 1 + rates[j] * (from[j] - 1))
                            .toArray());
        }
        return point;
    }
}
