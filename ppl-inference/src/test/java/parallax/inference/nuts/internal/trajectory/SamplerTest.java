package parallax.inference.nuts.internal.trajectory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.density.LogDensity;
import parallax.diagnostics.Convergence;
import parallax.distribution.Normal;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;

class SamplerTest {
    /** A curved, non-normal density. */
    private record Banana(int dimension) implements LogDensity {
        @Override
        public double evaluate(double[] x, double[] gradient) {
            double logDensity = 0;
            Arrays.fill(gradient, 0);
            for (int i = 0; i < x.length; i++) {
                double bend = i == 0 ? 0 : Math.sin(x[i - 1]);
                logDensity -= (x[i] - bend) * (x[i] - bend) / 2;
                gradient[i] -= x[i] - bend;
                gradient[Math.max(i - 1, 0)] += i == 0 ? 0 : (x[i] - bend) * Math.cos(x[i - 1]);
            }
            return logDensity;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record DiagonalNormal(double[] means, double[] scales) implements LogDensity {
        @Override
        public int dimension() {
            return means.length;
        }

        @Override
        public double evaluate(double[] x, double[] gradient) {
            Arrays.setAll(gradient, i -> (means[i] - x[i]) / (scales[i] * scales[i]));
            return Vectors.dot(gradient, Vectors.difference(x, means)) / 2;
        }
    }

    private static Metric randomMetric(int dimension, int rank, Random random) {
        DMatrixRMaj axes = Svd.of(DMatrixRMaj.wrap(
                        dimension,
                        dimension,
                        random.doubles((long) dimension * dimension).toArray()))
                .u();
        double[][] directions = Arrays.copyOf(axes.get2DData(), rank);
        return new Metric(
                random.doubles(dimension, 0.5, 2).toArray(),
                directions,
                random.doubles(rank, 0.2, 3).toArray());
    }

    @Property(tries = 40, seed = "1")
    void theIntegratorIsReversible(
            @ForAll long seed, @ForAll @IntRange(min = 0, max = 9) int rank, @ForAll Integrator integrator) {
        Random random = new Random(seed);
        Banana density = new Banana(9);
        Metric metric = randomMetric(9, rank, random);
        Sampler sampler = new Sampler(density, random.doubles(9).toArray());
        sampler.setMetric(metric);
        PhasePoint start = sampler.getCurrentPoint();
        start.resampleMomentum(metric, random::nextGaussian);
        PhasePoint point = start;
        for (int step = 0; step < 60; step++) {
            PhasePoint next = new PhasePoint(9);
            integrator.step(point, step < 30 ? 0.05 : -0.05, density, metric, next);
            point = next;
            assertThat(point.energy).isCloseTo(start.energy, within(0.3));
        }
        assertThat(point.position).containsExactly(start.position, within(1e-10));
        assertThat(point.momentum).containsExactly(start.momentum, within(1e-10));
    }

    @Property(tries = 20, seed = "3")
    void rotationIsExactForTheNormalOfTheMetric(@ForAll long seed) {
        Random random = new Random(seed);
        double[] scales = random.doubles(4, 0.1, 10).toArray();
        double[] means = random.doubles(4, -5, 5).toArray();
        LogDensity normal = new DiagonalNormal(means, scales);
        Metric metric = Metric.diagonal(scales);
        Sampler sampler = new Sampler(normal, random.doubles(4).toArray());
        sampler.setMetric(metric);
        PhasePoint start = sampler.getCurrentPoint();
        start.resampleMomentum(metric, random::nextGaussian);
        double angle = random.nextDouble(-2.5, 2.5);
        PhasePoint next = new PhasePoint(4);

        Integrator.ROTATION.step(start, angle, normal, metric, next);

        for (int i = 0; i < 4; i++) {
            double expected =
                    means[i] + Math.cos(angle) * (start.position[i] - means[i]) + Math.sin(angle) * start.velocity[i];
            assertThat(next.position[i]).isCloseTo(expected, within(1e-10));
        }
        assertThat(next.energy).isCloseTo(start.energy, within(1e-9));
    }

    @Property(tries = 40, seed = "4")
    void transformedDensityHasTheJacobianAndGradientOfFiniteDifferences(@ForAll long seed) {
        Random random = new Random(seed);
        PowerTransform transform =
                new PowerTransform(1, random.nextGaussian(), random.nextDouble(0.2, 2), random.nextDouble(-0.7, 0.7));
        TransformedDensity density = new TransformedDensity(new Banana(3), List.of(transform));
        double y = 2 * random.nextGaussian();
        double step = 1e-6;
        double[] gradient = new double[3];
        double above = density.evaluate(new double[] {0.3, y + step, -1}, gradient);
        double below = density.evaluate(new double[] {0.3, y - step, -1}, gradient);
        double slope = (transform.toOriginal(y + step) - transform.toOriginal(y - step)) / (2 * step);
        double original = new Banana(3).evaluate(new double[] {0.3, transform.toOriginal(y), -1}, gradient);

        assertThat(density.evaluate(new double[] {0.3, y, -1}, gradient))
                .isCloseTo(original + Math.log(slope), within(1e-6));
        assertThat(gradient[1]).isCloseTo((above - below) / (2 * step), within(1e-5));
        assertThat(transform.fromOriginal(transform.toOriginal(y))).isCloseTo(y, within(1e-12));
    }

    @Property(tries = 20, seed = "2")
    void momentaHaveTheInverseOfTheMetricAsCovariance(@ForAll long seed, @ForAll @IntRange(min = 0, max = 9) int rank) {
        Random random = new Random(seed);
        Metric metric = randomMetric(9, rank, random);
        double[] normal = random.doubles(9).toArray();
        double[] momentum = normal.clone();
        metric.toMomentum(momentum);
        double[] velocity = new double[9];
        metric.apply(momentum, velocity);
        assertThat(Vectors.dot(momentum, velocity)).isCloseTo(Vectors.dot(normal, normal), within(1e-10));
    }

    @ParameterizedTest
    @CsvSource({"2, 0, 0, 40000", "2, 4, 0, 40000", "100, 0, 0, 5000", "2, 0, 1.65, 40000", "9, 0, 2.4, 20000"})
    void transitionsKeepTheDensityEvenWithALargeStep(int dimension, int minDepth, double staticTime, int draws) {
        Sampler sampler = new Sampler(new Banana(dimension), new double[dimension]);
        sampler.minDepth(minDepth);
        sampler.setStaticTime(staticTime);
        UniformRandomProvider random = RandomStreams.of(3);
        double[] squares = new double[draws];
        for (int i = 0; i < squares.length; i++) {
            ChainRun.Transition unused = sampler.runTransition(staticTime > 0 ? 1.7 : 0.9, 10, random);
            squares[i] = sampler.getCurrentPoint().position[1] * sampler.getCurrentPoint().position[1];
        }
        // x1 = sin(x0) + e, and sin(x0)^2 has the mean (1 - exp(-2)) / 2.
        assertThat(Statistics.mean(squares))
                .isCloseTo(
                        1 + (1 - Math.exp(-2)) / 2,
                        within(4 * Convergence.of(squares, 1).mcseMean()));
    }

    @Test
    void manyNormalCoordinatesTakeFewGradientsForEachDraw() {
        Model model = Model.of(m -> m.sample("x", Normal.standard(), m.dim("cell", 1000)));
        Posterior posterior = Nuts.defaults().chains(1).warmup(300).draws(300).fit(model);
        // Leapfrog steps that keep the energy of 1000 coordinates need 15 to turn.
        assertThat(((ChainRun) posterior.run())
                        .transitions()
                        .mapToInt(ChainRun.Transition::leapfrogSteps)
                        .average()
                        .orElseThrow())
                .isLessThan(9);
        assertThat(Statistics.mean(posterior.draws("x").sd().toArray())).isCloseTo(1, within(0.02));
    }
}
