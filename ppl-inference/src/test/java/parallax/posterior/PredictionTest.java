package parallax.posterior;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Bernoulli;
import parallax.distribution.Flat;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.Prior;
import parallax.inference.Regression;
import parallax.inference.meanfield.MeanField;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/** Each mean here is of 10,000 independent draws, and is held to 4 standard errors, which is 0.04 sd. */
class PredictionTest {
    private static final LaplaceApproximation EXACT =
            LaplaceApproximation.defaults().draws(10_000);

    private static void assertMoments(Draws draws, int cell, double mean, double variance) {
        assertThat(draws.mean().cell(cell)).isCloseTo(mean, within(0.04 * Math.sqrt(variance)));
        assertThat(draws.sd().cell(cell)).isCloseTo(Math.sqrt(variance), withinPercentage(3));
    }

    @Test
    void thePriorPredictiveIgnoresTheData() {
        Regression truth = new Regression(5, 2, 1, 1);
        Posterior prior = Prior.defaults().draws(10_000).fit(truth.model());
        assertMoments(prior.draws("slope"), 1, 0, 9);
        assertMoments(prior.predictive("y"), 3, 0, 1 + 9 * Vectors.dot(truth.x[3], truth.x[3]));
    }

    @Test
    void thePriorSaysWhatItCannotDraw() {
        assertThatThrownBy(() -> Prior.defaults().fit(Model.of(m -> m.sample("free", Flat.real()))))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("\"free\"");
        Model tilted = Model.of(m -> m.factor("tilt", m.sample("x", Normal.standard())));
        assertThat(Prior.defaults().fit(tilted).warnings())
                .singleElement()
                .asString()
                .contains("\"tilt\"");
    }

    @Test
    void replicatesAndNewRowsHaveTheUncertaintyOfTheLineAndOfTheNoise() {
        Regression truth = new Regression(6, 3, 1, 1);
        Regression fresh = new Regression(11, 3, 1, 2);
        Posterior fit = EXACT.fit(truth.model());
        assertMoments(fit.predictive("y"), 2, truth.lineMean(truth.x[2]), 1 + truth.lineVariance(truth.x[2]));
        Draws predicted = fit.predict(fresh.model()).predictive("y");
        assertThat(predicted.shape().size()).isEqualTo(11);
        assertMoments(predicted, 10, truth.lineMean(fresh.x[10]), 1 + truth.lineVariance(fresh.x[10]));
    }

    @Test
    void missingCovariateOfANewRowIsRefusedWithDataAndPredictsNaNWithout() {
        Dim row = Dim.of("row", 3);
        BiFunction<Double, Double, Model> createModel = (lastX, lastY) -> Model.of(m -> m.observe(
                "y",
                Bernoulli.logit(Expr.of(new double[] {1, -1, lastX}, row).times(m.sample("slope", Normal.standard()))),
                new double[] {1, 0, lastY},
                row));
        Posterior fit = EXACT.draws(10).fit(createModel.apply(2.0, 1.0));
        Model withData = createModel.apply(Double.NaN, 1.0);
        Posterior withoutData = fit.predict(createModel.apply(Double.NaN, Double.NaN));

        assertThat(withoutData.logLikelihood().shape().size()).isEqualTo(2);
        assertThat(withoutData.warnings()).singleElement().asString().contains("NaN at row=2");
        Tensor means = withoutData.predictive("y").mean();
        assertThat(means.cell(0)).isBetween(0.0, 1.0);
        assertThat(means.cell(2)).isNaN();
        for (ThrowingCallable call :
                List.<ThrowingCallable>of(() -> fit.predict(withData), () -> fit.conditionOn(withData))) {
            assertThatThrownBy(call)
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("\"y\"", "NaN at row=2");
        }
    }

    @Test
    void aRefitOnMoreRowsCanStartWhereTheLastOneEnded() {
        Regression more = new Regression(50, 3, 1, 1);
        Tensor last = EXACT.fit(new Regression(20, 3, 1, 1).model()).mean("slope");
        Posterior refit = EXACT.startingAt(Map.of("slope", last)).fit(more.model());
        assertMoments(refit.draws("slope"), 0, more.mean(0), more.sd(0) * more.sd(0));
    }

    private static Model grouped(List<String> sites, int[] siteOfRow, double... y) {
        return Model.of(m -> {
            Dim site = m.dim("site", sites);
            Dim row = m.dim("row", y.length);
            Expr effect = m.sample("effect", Normal.standard(), site);
            Expr own = m.sample("own", Normal.meanSd(effect.take(site, Expr.of(siteOfRow, row)), 0.6), row);
            m.observe("y", Normal.meanSd(own, 0.8), y, row);
        });
    }

    @Test
    void aKnownGroupKeepsItsDrawsWhileNewGroupsAndRowsAreDrawnAfresh() {
        Posterior fit = EXACT.fit(grouped(List.of("Oslo", "Lima"), new int[] {0, 1}, -2, 4));
        Posterior predicted = fit.predict(grouped(List.of("Lima", "Pune"), new int[] {0, 1}, Double.NaN, Double.NaN));
        assertThat(predicted.draws("effect").cell(0))
                .containsExactly(fit.draws("effect").cell(1));
        assertMoments(predicted.predictive("y"), 0, 2, 1.5);
        assertMoments(predicted.predictive("y"), 1, 0, 2);
    }

    @Test
    void newDataThatCannotBeMatchedIsRefusedByName() {
        Posterior fit = EXACT.fit(new Regression(6, 3, 1, 1).model());
        assertThatThrownBy(() -> fit.predict(new Regression(6, 4, 1, 1).model()))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"slope\"", "labels");
    }

    @Test
    void aMisspeltSiteIsNotSilentlyDrawnFromItsPrior() {
        Function<String, Model> named =
                name -> Model.of(m -> m.observe("y", Normal.meanSd(m.sample(name, Normal.standard()), 1), 2));
        assertThatThrownBy(() -> EXACT.fit(named.apply("centre")).predict(named.apply("center")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"center\"", "\"centre\"");
    }

    @Test
    void summedOutLatentsAreDrawnFromTheirConditional() {
        double[] y = {-1, 0.5, 2};
        Model mixture = Model.of(m -> {
            Dim row = m.dim("row", y.length);
            m.sample("other", Normal.standard());
            m.observe(
                    "y",
                    Normal.meanSd(
                            m.sample("high", Bernoulli.probability(0.3), row).times(2), 1),
                    y,
                    row);
        });
        for (Engine engine :
                List.of(EXACT, Svi.defaults().draws(10_000), Nuts.defaults().draws(2500))) {
            Tensor chances = engine.fit(mixture).mean("high");
            for (int row = 0; row < y.length; row++) {
                double odds = 0.3 / 0.7 * Math.exp(2 * y[row] - 2);
                assertThat(chances.get(row)).isCloseTo(odds / (1 + odds), within(0.02));
            }
        }
    }

    @Test
    void exactMomentsPassThroughAChangeOfUnits() {
        Posterior fit = MeanField.defaults()
                .fit(Model.of(m -> m.observe("y", Normal.meanSd(m.sample("x", Normal.standard()), 1), 2)));
        Expr converted = Expr.of(7).minus(fit.site("x")).dividedBy(2);
        assertThat(fit.mean(converted).get()).isCloseTo(3, within(1e-12));
        assertThat(fit.variance(converted).get()).isCloseTo(0.125, within(1e-12));
    }
}
