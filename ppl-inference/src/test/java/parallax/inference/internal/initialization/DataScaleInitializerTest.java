package parallax.inference.internal.initialization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Categorical;
import parallax.distribution.Cauchy;
import parallax.distribution.Censored;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.HalfCauchy;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.Logistic;
import parallax.distribution.Mixture;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

class DataScaleInitializerTest {
    private static final Dim GROUP = Dim.of("group", 6);
    private static final Dim ROW = Dim.of("row", 8);
    private static final Nuts NUTS = Nuts.defaults().chains(2).draws(500);
    private static final List<Engine> ENGINES = List.of(NUTS, Svi.defaults(), LaplaceApproximation.defaults());

    /** Ways to write a hierarchy. */
    enum Form {
        CENTRED,
        NON_CENTRED,
        CENSORED,
        BY_VARIANCE,
        THROUGH_A_FACTOR,
        NONLINEAR,
        HALVED_LESS_A_SLOPE
    }

    private static Model hierarchy(Form form, double unit, double offset) {
        Expr plain = uniform(1).plus(Expr.index(GROUP).times(0.1));
        Expr x = uniform(2).times(unit);
        Expr y = plain.plus(offset).times(unit);
        return Model.of(m -> {
            Expr mu = m.sample("mu", Flat.real());
            Expr sd = m.sample("sd", HalfCauchy.scale(unit));
            Expr tau = form == Form.BY_VARIANCE
                    ? m.deterministic(
                            "tau",
                            m.sample("variance", Exponential.rate(1 / (unit * unit)))
                                    .sqrt())
                    : m.sample("tau", HalfNormal.scale(unit));
            Expr level = form == Form.NON_CENTRED
                    ? mu.plus(tau.times(m.sample("z", Normal.standard(), GROUP)))
                    : m.sample("level", Normal.meanSd(mu, tau), GROUP);
            double limit = (offset + 1.2) * unit;
            switch (form) {
                case CENSORED -> m.observe("y", Censored.right(Logistic.locationScale(level, sd), limit), y.min(limit));
                case HALVED_LESS_A_SLOPE -> {
                    Expr mean = level.dividedBy(2).minus(x.times(m.sample("slope", Normal.standard())));
                    m.observe("y", StudentT.dfLocationScale(8, mean, sd), y.dividedBy(2));
                }
                case THROUGH_A_FACTOR ->
                    m.factor("y", StudentT.dfLocationScale(8, level, sd).logDensity(y));
                case NONLINEAR ->
                    m.observe(
                            "y",
                            StudentT.dfLocationScale(8, level.max(level.plus(x).minus(unit / 2)), sd),
                            y);
                default -> m.observe("y", StudentT.dfLocationScale(8, level, sd), y);
            }
        });
    }

    @Property(tries = 28, seed = "1")
    void everyEngineFindsTheSamePosteriorInAnyUnit(
            @ForAll Form form, @ForAll @IntRange(min = -12, max = 12) int power, @ForAll boolean shifted) {
        double unit = Math.pow(10, power);
        double offset = shifted ? 1e6 : 0;
        Model plain = hierarchy(form, 1, 0);
        Model scaled = hierarchy(form, unit, offset);
        assertAgree(
                ENGINES,
                plain,
                scaled,
                Map.of("mu", mu -> mu / unit - offset, "sd", sd -> sd / unit, "tau", tau -> tau / unit));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-12, 1e12})
    void soItDoesForSlopesMixturesAndLogs(double unit) {
        assertAgree(ENGINES, slopes(1), slopes(unit), Map.of("mu", mu -> mu * unit));
        assertAgree(ENGINES, mixture(1), mixture(unit), Map.of("mu", mu -> mu / unit));
        assertAgree(ENGINES, logs(1), logs(unit), Map.of("mu", mu -> mu - Math.log(unit)));
    }

    private static Model slopes(double unit) {
        Expr x = uniform(2).times(4);
        return Model.of(m -> {
            Expr mu = m.sample("mu", Flat.real());
            Expr slope = m.sample("slope", Normal.meanSd(mu, m.sample("tau", HalfNormal.scale(1 / unit))), GROUP);
            Expr sd = m.sample("sd", HalfNormal.scale(1));
            m.observe(
                    "y",
                    StudentT.dfLocationScale(3, slope.times(x.times(unit)), sd),
                    x.times(Expr.index(GROUP)).plus(uniform(1)));
        });
    }

    private static Model mixture(double unit) {
        Expr y = uniform(1).plus(uniform(2).lessThan(0.5).times(3)).plus(1e4).times(unit);
        return Model.of(m -> {
            Dim part = m.dim("part", 2);
            Expr means =
                    m.sample("means", Normal.meanSd(1e4 * unit, 100 * unit).restrictedTo(Support.ordered(part)), part);
            Normal parts = Normal.meanSd(means, m.sample("sd", HalfNormal.scale(unit)));
            m.observe("y", Mixture.of(Categorical.logits(Expr.of(new double[2], part), part), parts), y);
            m.deterministic("mu", means.at(part, 0));
        });
    }

    /** The mean of a log is not in the data's units. */
    private static Model logs(double unit) {
        return Model.of(m -> {
            Expr level = m.sample("level", Normal.meanSd(m.sample("mu", Flat.real()), 1), GROUP);
            m.observe(
                    "y",
                    LogNormal.logMeanSd(level, m.sample("sd", HalfNormal.scale(1))),
                    uniform(1).times(unit));
        });
    }

    private static Expr uniform(long seed) {
        return Expr.of(new Random(seed).doubles(48).toArray(), GROUP, ROW);
    }

    private static void assertAgree(
            List<Engine> engines, Model plain, Model scaled, Map<String, DoubleUnaryOperator> toPlain) {
        for (Engine engine : engines) {
            Posterior expected = engine.fit(plain);
            Posterior found = engine.fit(scaled);
            // Five errors of a difference between two means of 200 effective draws.
            toPlain.forEach((site, convert) -> assertThat(
                            convert.applyAsDouble(found.mean(site).get()))
                    .as("%s under %s", site, engine)
                    .isCloseTo(
                            expected.mean(site).get(),
                            within(0.5 * expected.draws(site).sd().get())));
        }
    }

    @Test
    void initializationIgnoresOutliersMissingValuesAndKnownOffsets() {
        double[] y = {5000, 5100, 5200, 5300, 5400, 1e15, Double.NaN, -1e15};
        List<UnconstrainedParameter.Start> starts = starts(Expr.of(y, ROW), 1000);
        assertThat(starts.get(0).centre().value().get()).isEqualTo(4200);
        assertThat(starts.get(0).radius().value().get()).isEqualTo(400);
        assertThat(starts.get(1).centre().value().get()).isCloseTo(Math.log(200), within(1e-12));
    }

    @Test
    void dataOfUsualSizeOrWithoutSpreadLeavesTheStartAlone() {
        for (Expr y : List.of(Expr.index(ROW), Expr.of(new double[8], ROW).plus(1e9))) {
            assertThat(starts(y, 0))
                    .hasSize(2)
                    .allMatch(start -> start.centre().isAll(0) && start.radius().isAll(2));
        }
    }

    private static List<UnconstrainedParameter.Start> starts(Expr y, double known) {
        Model model = Model.of(m -> m.observe(
                "y",
                Cauchy.locationScale(m.sample("mu", Flat.real()).plus(known), m.sample("sd", HalfCauchy.scale(1))),
                y));
        return PreparedModel.of(model.trace(), Set.of()).joint().unknowns().stream()
                .map(UnconstrainedParameter::start)
                .toList();
    }
}
