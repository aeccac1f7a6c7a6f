package parallax.inference.nuts.internal.trajectory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.rng.UniformRandomProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.density.LogDensity;
import parallax.diagnostics.Convergence;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;

class AdaptiveIntegratorTest {
    /** Neal's funnel: x[0] has the sd 3, and is the log variance of the others. */
    private record Funnel(int dimension) implements LogDensity {
        @Override
        public double evaluate(double[] x, double[] gradient) {
            double precision = Math.exp(-x[0]);
            Arrays.setAll(gradient, i -> -x[i] * precision);
            double squares = Vectors.dot(x, 1, x, 1, dimension - 1) * precision;
            gradient[0] = -x[0] / 9 + (squares - (dimension - 1)) / 2;
            return -x[0] * x[0] / 18 - (squares + (dimension - 1) * x[0]) / 2;
        }

        double[] drawGiven(double logVariance, Random random) {
            double[] x = new double[dimension];
            Arrays.setAll(x, i -> i == 0 ? logVariance : Math.exp(logVariance / 2) * random.nextGaussian());
            return x;
        }
    }

    /** A standard normal whose log density is lower by {@code drop} above 0. */
    private record Cliff(int dimension, double drop) implements LogDensity {
        @Override
        public double evaluate(double[] x, double[] gradient) {
            gradient[0] = -x[0];
            return -x[0] * x[0] / 2 - (x[0] > 0 ? drop : 0);
        }
    }

    private static Sampler createSampler(LogDensity density, double[] start) {
        Sampler sampler = new Sampler(density, start);
        sampler.setMetric(Metric.diagonal(Vectors.filled(start.length, 1)));
        return sampler;
    }

    @Property(tries = 200, seed = "1")
    void stepBackUndoesEveryStepThatIsReportedReversible(@ForAll long seed, @ForAll boolean hasTwoStages) {
        Random random = new Random(seed);
        Funnel funnel = new Funnel(hasTwoStages ? 100 : 4);
        Sampler sampler = createSampler(funnel, funnel.drawGiven(random.nextDouble(-7, 0), random));
        PhasePoint start = sampler.getCurrentPoint();
        start.resampleMomentum(sampler.getMetric(), random::nextGaussian);
        AdaptiveIntegrator integrator = new AdaptiveIntegrator(funnel, funnel.dimension);
        PhasePoint end = new PhasePoint(funnel.dimension);
        PhasePoint back = new PhasePoint(funnel.dimension);

        if (integrator.step(start, 0.4, true, sampler.getMetric(), end)) {
            assertThat(integrator.step(end, -0.4, true, sampler.getMetric(), back))
                    .isTrue();
            assertThat(back.position).containsExactly(start.position, within(1e-8));
            assertThat(back.momentum).containsExactly(start.momentum, within(1e-8));
        }
    }

    /** The chains start at exact draws, so their ends are independent exact draws if and only if transitions keep the density. */
    @Test
    void transitionsKeepTheMomentsOfAFunnelsNeck() {
        int chainCount = 4000;
        Funnel funnel = new Funnel(3);
        Random random = new Random(1);
        UniformRandomProvider stream = RandomStreams.of(2);
        int neckCount = 0;
        int movedCount = 0;
        int divergenceCount = 0;
        double squares = 0;
        for (int chain = 0; chain < chainCount; chain++) {
            double[] start = funnel.drawGiven(3 * random.nextGaussian(), random);
            Sampler sampler = createSampler(funnel, start);
            for (int iteration = 0; iteration < 4; iteration++) {
                divergenceCount += sampler.runTransition(0.6, 5, stream).divergent() ? 1 : 0;
            }
            double[] end = sampler.getCurrentPoint().position;
            if (end[0] < -3) {
                neckCount++;
                movedCount += end[0] == start[0] ? 0 : 1;
                squares += end[1] * end[1] * Math.exp(-end[0]);
            }
        }
        // A plain step of 0.6 is unstable wherever the sd is under 0.3, as it is in all of this neck.
        assertThat(movedCount).isGreaterThan(neckCount * 9 / 10);
        assertThat(divergenceCount).isLessThan(chainCount / 200);
        assertThat((double) neckCount / chainCount)
                .isCloseTo(0.1587, within(4 * Math.sqrt(0.1587 * 0.8413 / chainCount)));
        assertThat(squares / neckCount).isCloseTo(1, within(4 * Math.sqrt(2.0 / neckCount)));
    }

    @ParameterizedTest
    @ValueSource(doubles = {3, Double.POSITIVE_INFINITY})
    void discontinuityKeepsItsMassAndTakesFewGradients(double drop) {
        Sampler sampler = createSampler(new Cliff(1, drop), new double[] {-1});
        UniformRandomProvider random = RandomStreams.of(3);
        double[] isAbove = new double[20_000];
        double[] squares = new double[isAbove.length];
        long gradientCount = 0;
        for (int i = 0; i < isAbove.length; i++) {
            gradientCount += sampler.runTransition(0.7, 10, random).leapfrogSteps();
            double x = sampler.getCurrentPoint().position[0];
            isAbove[i] = x > 0 ? 1 : 0;
            squares[i] = x * x;
        }
        assertThat(Vectors.sum(isAbove) / isAbove.length).isCloseTo(1 / (1 + Math.exp(drop)), within(0.01));
        assertThat(Vectors.sum(squares) / squares.length)
                .isCloseTo(1, within(4 * Convergence.of(squares, 1).mcseMean()));
        assertThat(gradientCount / isAbove.length).isLessThan(40);
    }

    @Test
    void tunedStepsOnANormalAreThoseOfPlainNuts() {
        Sampler refining = createSampler(new Cliff(1, 0), new double[1]);
        Sampler plain = createSampler(new Cliff(1, 0), new double[1]);
        plain.setRefinesSteps(false);
        for (int iteration = 0; iteration < 200; iteration++) {
            ChainRun.Transition expected = plain.runTransition(0.8, 10, RandomStreams.of(iteration));
            assertThat(refining.runTransition(0.8, 10, RandomStreams.of(iteration)))
                    .isEqualTo(expected);
        }
    }
}
