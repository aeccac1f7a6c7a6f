package parallax.inference.nuts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.BadInputException;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.HalfCauchy;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.inference.InitStrategy;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class NutsTest {
    private static final Dim COORDINATE = Dim.of("coordinate", 6);

    private static Model coin(int... heads) {
        return Model.of(m -> m.observe(
                "heads",
                Bernoulli.probability(m.sample("bias", Beta.shapes(2, 2))),
                heads,
                m.dim("toss", heads.length)));
    }

    private static Model equicorrelated(Dim dim, double correlation) {
        Expr covariance = LinearAlgebra.identity(dim).times(1 - correlation).plus(correlation);
        return Model.of(m -> m.sample("x", MultivariateNormal.meanCovariance(Expr.of(0), covariance, dim)));
    }

    private static String metricOf(Posterior posterior) {
        return ((ChainRun) posterior.run()).chains().get(0).metric();
    }

    @Test
    void aCoinHasItsBetaPosterior() {
        Posterior posterior = Nuts.defaults().fit(coin(1, 1, 1, 0, 1, 1));
        Summary.Row bias = posterior.summary().row("bias");
        assertThat(bias.mean()).isCloseTo(0.7, within(4 * bias.convergence().mcseMean()));
        assertThat(bias.sd())
                .isCloseTo(Math.sqrt(0.21 / 11), within(4 * bias.convergence().mcseSd()));
        assertThat(posterior.warnings()).isEmpty();
    }

    @Test
    void theMetricSuitsThePosterior() {
        assertThat(metricOf(Nuts.defaults().fit(equicorrelated(COORDINATE, 0)))).isEqualTo("diagonal");
        assertThat(metricOf(Nuts.defaults().fit(equicorrelated(Dim.of("pair", 2), 0.999))))
                .isEqualTo("dense");
        Model commonShift = Model.of(m -> {
            Expr x = m.sample("x", Flat.real(), m.dim("many", 400));
            m.factor(
                    "density",
                    x.square().sum().minus(x.sum().square().times(0.999 / 400)).times(-0.5));
        });
        // The rewrites would solve this model exactly, and leave the metric nothing to learn.
        Posterior posterior = Nuts.defaults()
                .chains(1)
                .without(Rewrite.COLLAPSE, Rewrite.NON_CENTRE)
                .fit(commonShift);
        assertThat(metricOf(posterior)).startsWith("rank");
        // With a diagonal metric this direction, 30 times wider than the rest, would only diffuse.
        assertThat(posterior.draws(posterior.site("x").sum()).convergence(0).bulkEss())
                .isGreaterThan(150);
    }

    @Test
    void initializationAvoidsDivergingRecurrences() {
        Dim time = Dim.of("time", 200);
        Random random = new Random(1);
        Expr y = Expr.of(Tensor.generate(Shape.of(time), cell -> random.nextGaussian()));
        Model movingAverage = Model.of(m -> {
            Expr mu = m.sample("mu", Normal.standard());
            Expr theta = m.sample("theta", Normal.meanSd(0, 2));
            States forecast = States.scan(time, mu, last -> mu.plus(theta.times(y.minus(last))));
            m.observe("y", Normal.meanSd(forecast.before(), m.sample("sd", HalfCauchy.scale(1))), y);
        });
        // Half of all starts have |theta| > 1.
        Posterior posterior = Nuts.defaults().chains(40).warmup(150).draws(20).fit(movingAverage);
        assertThat(Vectors.maxAbs(posterior.draws("theta").values())).isLessThan(0.5);
    }

    @Test
    void scalesOfAnySizeNeedNoTuning() {
        Expr scales = Expr.of(new double[] {1e-9, 1e-4, 1, 30, 1e5, 1e9}, COORDINATE);
        Posterior posterior =
                Nuts.defaults().fit(Model.of(m -> m.sample("x", Normal.meanSd(scales.times(20), scales))));
        Draws standard = posterior.draws(posterior.site("x").dividedBy(scales));
        assertThat(standard.mean().toArray()).containsExactly(Vectors.filled(6, 20), within(0.07));
        assertThat(standard.sd().toArray()).containsExactly(Vectors.filled(6, 1), within(0.07));
    }

    @Test
    void oneSeedGivesTheSameDrawsOnAnyNumberOfThreads() {
        Model model = equicorrelated(COORDINATE, 0.9);
        double[] alone =
                Nuts.defaults().seed(5).threads(1).fit(model).draws("x").values(3);
        assertThat(Nuts.defaults().seed(5).threads(2).fit(model).draws("x").values(3))
                .isEqualTo(alone);
        assertThat(Nuts.defaults().seed(6).fit(model).draws("x").values(3)).isNotEqualTo(alone);
    }

    @Test
    void continuedRunEqualsUninterruptedRun(@TempDir Path directory) throws IOException {
        Model model = equicorrelated(COORDINATE, 0.9);
        Nuts nuts = Nuts.defaults().chains(1).seed(3);
        Path file = directory.resolve("run.checkpoint");
        Checkpoint.of(nuts.draws(60).fit(model)).save(file);
        Nuts continuing = Nuts.defaults().draws(40).continuing(Checkpoint.load(file));
        assertThat(continuing.fit(model).draws("x").values(0))
                .isEqualTo(
                        Arrays.copyOfRange(nuts.draws(100).fit(model).draws("x").values(0), 60, 100));

        assertThatThrownBy(() -> continuing.fit(equicorrelated(COORDINATE, 0.5)))
                .hasMessageContaining("another model");
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length - 3));
        assertThatThrownBy(() -> Checkpoint.load(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("truncated");
    }

    @Test
    void aCheckpointOfFormatOneStillOpens() throws Exception {
        Checkpoint saved = Checkpoint.load(
                Path.of(getClass().getResource("format-1.checkpoint").toURI()));
        Summary.Row x = Nuts.defaults()
                .continuing(saved)
                .fit(equicorrelated(Dim.of("pair", 2), 0.9))
                .summary()
                .row("x[1]");
        assertThat(x.sd()).isCloseTo(1, within(4 * x.convergence().mcseSd()));
    }

    @Test
    void aHandWrittenDensityIsSampled() {
        LogDensity shifted = new LogDensity() {
            @Override
            public int dimension() {
                return 1;
            }

            @Override
            public double evaluate(double[] x, double[] gradient) {
                gradient[0] = 3 - x[0];
                return -gradient[0] * gradient[0] / 2;
            }
        };
        Summary.Row x = Nuts.defaults().fit("x", () -> shifted).summary().row("x[0]");
        assertThat(x.mean()).isCloseTo(3, within(4 * x.convergence().mcseMean()));
    }

    @Test
    void warnsOnDivergenceAndHighRhat() {
        Model funnel = Model.of(m -> m.sample(
                "x", Normal.meanSd(0, m.sample("v", Normal.meanSd(0, 5)).exp()), COORDINATE));
        assertThat(Nuts.defaults()
                        .draws(200)
                        .warmup(200)
                        .without(Rewrite.values())
                        .fit(funnel)
                        .warnings())
                .anyMatch(warning -> warning.contains("nonCentre"));
        assertThat(Nuts.defaults().fit(funnel.nonCentre("x")).diagnostics().divergences())
                .isZero();

        Model twoModes = Model.of(m ->
                m.observe("y", Normal.meanSd(m.sample("x", Normal.standard()).square(), 0.05), 2));
        assertThat(Nuts.defaults()
                        .chains(8)
                        .initStrategy(InitStrategy.uniform())
                        .fit(twoModes)
                        .warnings())
                .anyMatch(warning -> warning.contains("R-hat") && warning.contains(" x,"));
        assertThat(Nuts.defaults().draws(30).fit(coin(1)).warnings())
                .anyMatch(warning -> warning.contains("Increase `draws`"));
    }

    @Test
    void noFiniteStartNamesTheSiteTheIndexAndTheValue() {
        Model negativeScale = Model.of(m -> {
            Expr sd = m.sample("s", Uniform.between(0, 1))
                    .minus(Expr.index(COORDINATE).equalTo(4).times(2));
            m.observe("y", Normal.meanSd(0, sd), new double[6], COORDINATE);
        });
        assertThatThrownBy(() -> Nuts.defaults().fit(negativeScale))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("No finite starting point", "\"y\"", "sd[4] is -1.");
    }

    @Test
    void initialValuesSucceedWhereRandomInitializationFails() {
        Model farOut =
                Model.of(m -> m.observe("y", Uniform.between(Expr.of(0), m.sample("top", Exponential.rate(1))), 100));
        assertThatThrownBy(() -> Nuts.defaults().fit(farOut)).hasMessageContaining("give starting values");
        assertThat(Nuts.defaults()
                        .startingAt(Map.of("top", Tensor.of(150)))
                        .fit(farOut)
                        .mean("top")
                        .get())
                .isCloseTo(101, within(0.3));
    }

    @Test
    void unsupportedModelsAreRefusedWithARemedy() {
        Model count = Model.of(m -> m.observe("y", Normal.meanSd(m.sample("n", Poisson.rate(3)), 1), 2));
        assertThatThrownBy(() -> Nuts.defaults().fit(count))
                .hasMessageContainingAll("\"n\"", "finite set", "MeanField");
        assertThatThrownBy(() -> Nuts.defaults().fit(coin(1, 0, 1).subsample("toss", 2)))
                .hasMessageContainingAll("\"toss\"", "Svi");
    }

    @Test
    void progressIsReportedAndInterruptionStopsEveryChain() {
        AtomicLong furthest = new AtomicLong();
        Posterior unused = Nuts.defaults()
                .fit(coin(1), (done, total) -> furthest.accumulateAndGet(total - done == 0 ? done : 0, Math::max));
        assertThat(furthest).hasValue(6000);

        Thread caller = Thread.currentThread();
        assertThatThrownBy(() -> Nuts.defaults()
                        .threads(2)
                        .warmup(1_000_000_000)
                        .fit(coin(1), (done, total) -> {
                            if (done == 50) {
                                caller.interrupt();
                            }
                        }))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void fiveThousandScalarSitesCompile() {
        Model walk = Model.of(m -> {
            Expr level = Expr.of(0);
            for (int i = 0; i < 5000; i++) {
                level = level.times(0.5).plus(m.sample("step" + i, Normal.standard()));
            }
            m.observe("end", Normal.meanSd(level, 1), 2);
        });
        LogDensity density = Target.of(
                        PreparedModel.of(walk.trace(), Set.of(Rewrite.values())).joint())
                .newDensity();
        double[] gradient = new double[5000];
        assertThat(density.evaluate(new double[5000], gradient))
                .isCloseTo(-2 - 5001 * Normal.LOG_TWO_PI / 2, within(1e-7));
        assertThat(Arrays.copyOfRange(gradient, 4997, 5000)).containsExactly(0.5, 1, 2);
        assertThat(Nuts.defaults()
                        .chains(1)
                        .warmup(10)
                        .draws(4)
                        .maxDepth(2)
                        .fit(walk)
                        .summary()
                        .rows())
                .hasSize(5000);
    }
}
