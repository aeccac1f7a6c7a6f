package parallax.inference.nuts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Cauchy;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.internal.adaptation.FisherCovarianceEstimator;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/** Extreme units, threads and long-lived JVMs. */
class StressTest {
    private static final Dim GROUP = Dim.of("group", 6);
    private static final Dim ROW = Dim.of("row", 8);
    private static final Nuts QUICK = Nuts.defaults().chains(2).draws(500);
    private static final Posterior HIERARCHY = QUICK.fit(hierarchy());

    private static Model hierarchy() {
        Random random = new Random(1);
        Expr y = Expr.of(random.doubles(48).toArray(), GROUP, ROW)
                .plus(Expr.index(GROUP).times(0.1));
        return Model.of(m -> {
            Expr mu = m.sample("mu", Flat.real());
            Expr level = m.sample("level", Normal.meanSd(mu, m.sample("tau", HalfNormal.scale(1))), GROUP);
            Expr sd = m.sample("sd", HalfNormal.scale(1));
            m.observe("y", StudentT.dfLocationScale(8, level, sd), y);
        });
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-12, 1e-8, 1e12})
    void aDensityOfAnyWidthIsFoundWithoutAHint(double unit) {
        double[] values = new Random(1).doubles(48).toArray();
        DoubleFunction<Posterior> fit = size -> QUICK.fit(Model.of(m -> {
            Expr mu = m.sample("mu", Flat.real());
            Expr sd = m.sample("sd", HalfNormal.scale(size));
            m.factor(
                    "y",
                    Cauchy.locationScale(mu, sd)
                            .logDensity(Expr.of(values, GROUP, ROW).times(size)));
        }));
        Posterior plain = fit.apply(1);
        Posterior scaled = fit.apply(unit);
        for (String site : List.of("mu", "sd")) {
            // Five errors of a difference between two means of 200 effective draws.
            assertThat(scaled.mean(site).get() / unit)
                    .as(site)
                    .isCloseTo(
                            plain.mean(site).get(),
                            within(0.5 * plain.draws(site).sd().get()));
        }
    }

    @Test
    void aStartTooFarOutForWarmUpIsReported() {
        double unit = 1e-12;
        Expr y = Expr.of(new Random(1).doubles(48).toArray(), GROUP, ROW).times(unit);
        Model withoutHint = Model.of(m -> {
            Expr mu = m.sample("mu", Flat.real());
            Expr level = m.sample("level", Flat.real(), GROUP);
            Expr sd = m.sample("sd", HalfNormal.scale(unit));
            m.factor(
                    "tie",
                    Normal.meanSd(mu, m.sample("tau", HalfNormal.scale(unit))).logDensity(level));
            m.factor("y", StudentT.dfLocationScale(8, level, sd).logDensity(y));
        });
        assertThat(QUICK.maxDepth(6).fit(withoutHint).warnings()).anyMatch(text -> text.contains("R-hat"));
    }

    @Test
    void overflowingDrawsYieldADiagonalMetric() {
        DMatrixRMaj huge = RandomMatrices_DDRM.rectangle(20, 3, -1e100, 1e100, new Random(1));
        assertThat(new FisherCovarianceEstimator(huge, huge).estimateCovariance())
                .isEmpty();
    }

    @Test
    void threadsMayShareAModelAndAPosterior() {
        Model model = hierarchy();
        Posterior shared = QUICK.fit(model);
        assertThat(IntStream.range(0, 4)
                        .parallel()
                        .mapToObj(i -> (i % 2 == 0 ? shared : QUICK.fit(model))
                                .summary()
                                .toString()))
                .containsOnly(HIERARCHY.summary().toString());
    }

    @Test
    void anInterruptedThreadStopsAndStaysInterrupted() {
        for (Engine engine : List.of(QUICK, QUICK.threads(1), LaplaceApproximation.defaults())) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> engine.fit(hierarchy())).isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void classesOfUnreachableModelsAreUnloaded() {
        Nuts brief = Nuts.defaults().chains(1).warmup(0).draws(1);
        System.gc();
        int before = ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
        for (int size = 1; size <= 400; size++) {
            Dim dim = Dim.of("cell", size);
            brief.fit(Model.of(m -> m.sample("x", Normal.standard(), dim)));
        }
        System.gc();
        assertThat(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() - before)
                .isLessThan(250);
    }
}
