package parallax.numerics.internal.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class CurveTest {
    private static double area(Curve curve) {
        double[] x = curve.x();
        double[] y = curve.y();
        return IntStream.range(1, x.length)
                .mapToDouble(i -> (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2)
                .sum();
    }

    @Property(tries = 200, seed = "1")
    void aHistogramHasAnAreaOfOne(
            @ForAll @IntRange(min = 1, max = 300) int count,
            @ForAll @IntRange(min = -9, max = 9) int exponent,
            @ForAll boolean whole,
            @ForAll long seed) {
        double[] values = new Random(seed)
                .doubles(count)
                .map(u -> Math.log(u) * Math.pow(10, exponent))
                .map(x -> whole ? Math.rint(x) : x)
                .toArray();
        assertThat(area(Curve.histogram(values))).isCloseTo(1, within(1e-6));
    }

    @Test
    void wholeNumbersGetABinEach() {
        Curve curve = Curve.histogram(new double[] {0, 1, 1, 1, Double.NaN});
        assertThat(curve.x()).containsExactly(-0.5, -0.5, 0.5, 0.5, 1.5, 1.5);
        assertThat(curve.y()).containsExactly(0, 0.25, 0.25, 0.75, 0.75, 0);
    }

    @Test
    void aDensityKeepsItsHeightAtABoundAndIgnoresAFarOutlier() {
        double[] values = IntStream.range(0, 5000)
                .mapToDouble(i -> i == 0 ? 1e9 : -Math.log(i / 5000.0))
                .toArray();
        Curve curve = Curve.density(values, values);
        for (int i = 0; i < curve.x().length; i++) {
            assertThat(curve.y()[i]).isCloseTo(Math.exp(-curve.x()[i]), within(0.08));
        }
        assertThat(area(curve)).isCloseTo(1, within(0.05));
    }
}
