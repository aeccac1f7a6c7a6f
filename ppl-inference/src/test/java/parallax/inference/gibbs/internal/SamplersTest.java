package parallax.inference.gibbs.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.distribution.internal.special.PolyaGammaSampler;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.statistics.Statistics;

class SamplersTest {
    private static final int DRAWS = 10_000;

    private final UniformRandomProvider random = RandomStreams.of(1);

    @ParameterizedTest
    @CsvSource({"1, 0", "1, 2", "1, 4", "1, 50", "1, 3000", "3, 1", "0.3, 0", "2.5, 6", "400, 0.005"})
    void polyaGammaDrawsHaveTheExactLaplaceTransform(double count, double tilt) {
        double[] draws = new double[DRAWS];
        Arrays.setAll(draws, index -> PolyaGammaSampler.INSTANCE.draw(random, new double[] {count, tilt}));
        for (double multiple : new double[] {0.3, 3}) {
            double t = multiple * (4 + 2 * tilt) / count;
            double expected = Math.exp(count * (logCosh(tilt / 2) - logCosh(Math.sqrt(tilt * tilt / 4 + t / 2))));
            assertMean(Arrays.stream(draws).map(x -> Math.exp(-t * x)).toArray(), expected);
        }
    }

    /** By parts, the derivative of the log density has mean 0, and its square that of minus the second derivative. */
    @ParameterizedTest
    @CsvSource({"0, 1, 1", "5, 2, 0", "-9000, 60, 1e4", "2, 1e-9, 1e-3", "0, 0.01, 0.01", "1e8, 1e8, 3"})
    void scaleDrawsSatisfySteinsIdentities(double power, double a, double b) {
        double[] scores = new double[DRAWS];
        double[] excesses = new double[DRAWS];
        for (int index = 0; index < DRAWS; index++) {
            double square = Math.pow(ScaleMove.drawScale(random, power, a, b), 2);
            scores[index] = power - a * square + b / square;
            excesses[index] = scores[index] * scores[index] - 2 * (a * square + b / square);
        }
        assertMean(scores, 0);
        assertMean(excesses, 0);
    }

    private static double logCosh(double x) {
        return x + Math.log1p(Math.exp(-2 * x));
    }

    private static void assertMean(double[] values, double expected) {
        assertThat(Statistics.mean(values))
                .isCloseTo(expected, within(4 * Math.sqrt(Statistics.variance(values) / values.length)));
    }
}
