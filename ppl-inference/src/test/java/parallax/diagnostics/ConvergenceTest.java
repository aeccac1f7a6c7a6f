package parallax.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.numerics.internal.statistics.Statistics;

class ConvergenceTest {
    /** The expected values are from R's posterior 1.6.1, on the same chains. */
    @ParameterizedTest
    @CsvSource({
        "1000, 4, 0, 0, 1, plain, 1.00039445, 4009.49823, 3929.76444, 0.00451641058, 0.00206905893",
        "1000, 4, 0.9, 0, 2, plain, 1.02455711, 223.64254, 439.989259, 0.0444207867, 0.0207639935",
        "500, 4, -0.6, 0, 3, plain, 1.00220134, 6602.05999, 1621.61799, 0.00443462812, 0.00768981169",
        "1001, 3, 0.5, 0.3, 4, plain, 1.26388846, 8.80045453, 52.1773306, 0.136869147, 0.0113108463",
        "400, 2, 0.3, 0, 5, heavy, 0.999766192, 810.821998, 709.152606, 74.8415055, 1054.71653",
        "300, 4, 0.7, 0, 6, tied, 1.00679278, 186.363667, 283.38608, 0.091664587, 0.0431432883",
        "2000, 1, 0.995, 0, 7, plain, 1.05514484, 11.2818504, 19.1711674, 0.647625839, 0.304043911",
        "20, 2, 0.2, 0, 8, plain, 1.01907238, 28.664804, 21.3776722, 0.0525917675, 0.0396224721",
    })
    void matchesPosteriorInR(
            int length,
            int chains,
            double memory,
            double shift,
            long seed,
            String form,
            double rhat,
            double bulkEss,
            double tailEss,
            double mcseMean,
            double mcseSd) {
        double[] draws = new double[length * chains];
        long state = seed;
        double value = 0;
        for (int i = 0; i < draws.length; i++) {
            // Park and Miller's generator, which R can repeat exactly.
            state = state * 16807 % Integer.MAX_VALUE;
            value = (i % length == 0 ? 0 : memory * value) + (double) state / Integer.MAX_VALUE - 0.5;
            int chain = i / length;
            double x = value + shift * chain;
            draws[i] = form.equals("heavy") ? 1 / (x + 0.01) : form.equals("tied") ? Math.floor(3 * x) : x;
        }
        Convergence found = Convergence.of(draws, chains);
        assertThat(found.rhat()).isCloseTo(rhat, withinPercentage(1e-5));
        assertThat(found.bulkEss()).isCloseTo(bulkEss, withinPercentage(1e-5));
        assertThat(found.tailEss()).isCloseTo(tailEss, withinPercentage(1e-5));
        assertThat(found.mcseMean()).isCloseTo(mcseMean, withinPercentage(1e-5));
        assertThat(found.mcseSd()).isCloseTo(mcseSd, withinPercentage(1e-5));
    }

    @Test
    void aConstantHasNoDiagnostics() {
        assertThat(Convergence.of(new double[100], 2).rhat()).isNaN();
    }

    @Test
    void energyBfmiIsTheMeanSquaredJumpOverTheVariance() {
        assertThat(Convergence.energyBfmi(new double[] {1, 3, 2, 6})).isCloseTo(21 / 4.0 / (14 / 3.0), within(1e-14));
    }

    @Property(tries = 50, seed = "1")
    void orderIsTheStableSortOfHeavyTailsTiesAndNonFiniteValues(@ForAll long seed) {
        Random random = new Random(seed);
        double[] special = {
            0,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            -Double.MAX_VALUE,
            Double.NaN,
            Double.POSITIVE_INFINITY,
            Double.NEGATIVE_INFINITY
        };
        int specialCount = 1 + random.nextInt(special.length);
        double[] values = random.doubles(random.nextInt(300))
                .map(u -> u < 0.2 ? special[random.nextInt(specialCount)] : Math.tan(Math.PI * random.nextDouble()))
                .toArray();
        assertThat(Statistics.order(values))
                .containsExactly(IntStream.range(0, values.length)
                        .boxed()
                        .sorted(Comparator.comparingDouble(i -> values[i]))
                        .mapToInt(i -> i)
                        .toArray());
    }

    @Property(tries = 50, seed = "1")
    void orderSortsEvenValuesThatDifferOnlyInTheirLastBits(@ForAll long seed) {
        Random random = new Random(seed);
        double[] values = random.ints(300, -50, 50)
                .mapToDouble(i -> i % 3 * 1e8 + i * 0x1p-26)
                .toArray();
        assertThat(Arrays.stream(Statistics.order(values))
                        .mapToDouble(i -> values[i])
                        .toArray())
                .isSorted();
    }
}
