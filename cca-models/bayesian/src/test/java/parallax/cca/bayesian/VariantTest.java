package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.Option;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.ViewMoments;
import parallax.cca.Views;
import parallax.cca.bayesian.BayesianEstimator.ModelFunction;
import parallax.distribution.Bernoulli;
import parallax.distribution.Cauchy;
import parallax.distribution.Distribution;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LogNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.statistics.Statistics;
import parallax.tensor.Dim;

/** What an estimator reads from the structure of a user's model. */
class VariantTest {
    private static final Option<Double> DF = Option.number("df", 4, Option.Range.above(0), "The degrees of freedom.");

    /** GFA's model, with other names and with its dimensions in another order. */
    private static Model copyGfa(List<ViewData> views, int factors) {
        Gamma vague = Gamma.shapeRate(1e-14, 1e-14);
        return Model.of(m -> {
            Dim component = m.dim("latent", factors);
            Expr scores = m.sample("u", Normal.standard(), views.get(0).row(), component);
            for (ViewData view : views) {
                Expr relevance = m.sample(view.site("lambda"), vague, component);
                Expr loadings = m.sample(view.site("B"), Normal.meanPrecision(0, relevance), view.feature(), component);
                Expr predictor = scores.dot(loadings, component).plus(view.intercept(m));
                if (view.name().equals("c")) {
                    view.observe(m, Bernoulli.logit(predictor));
                } else {
                    Expr shape = m.sample(view.site("a"), Gamma.shapeRate(0.5, 0.005));
                    Expr typical = m.sample(view.site("v"), vague);
                    view.observe(
                            m,
                            Normal.meanPrecision(
                                    predictor,
                                    m.sample(
                                            view.site("p"),
                                            Gamma.shapeRate(shape, shape.times(typical)),
                                            view.feature())));
                }
            }
        });
    }

    /** A factor model with ARD, whose views have the given likelihood of a predictor and a scale. */
    private static Model createModel(
            List<ViewData> views, int factors, BiFunction<Expr, Expr, Distribution> likelihood) {
        return Model.of(m -> {
            Dim factor = m.dim("factor", factors);
            Expr z = m.sample("z", Normal.standard(), views.get(0).row(), factor);
            for (ViewData view : views) {
                Expr precision = m.sample(view.site("alpha"), Gamma.shapeRate(1e-3, 1e-3), factor);
                Expr w = m.sample(view.site("W"), Normal.meanPrecision(0, precision), view.feature(), factor);
                Expr scale = m.sample(view.site("scale"), LogNormal.logMeanSd(0, 1), view.feature());
                view.observe(m, likelihood.apply(z.dot(w, factor).plus(view.intercept(m)), scale));
            }
        });
    }

    static Stream<Views> studies() {
        Views complete = new PlantedStudy(1, 80, 2, 8, 6)
                .withPrivate(1)
                .map(cell -> 50 + 7 * cell)
                .views();
        SampleTable age = SampleTable.withoutIds(80)
                .withNumbers("age", new Random(2).doubles(80).toArray());
        return Stream.of(
                complete,
                new PlantedStudy(2, 80, 2, 8, 6, 5)
                        .binary(2)
                        .hiding(0.1)
                        .views()
                        .withConfounds(age));
    }

    @ParameterizedTest
    @MethodSource("studies")
    void aCopyOfGfaUnderOtherNamesGivesItsNumbers(Views views) {
        Gfa gfa = views.size() == 3 ? Gfa.defaults().likelihood("c", Likelihood.BERNOULLI) : Gfa.defaults();
        ArdFit expected = gfa.draws(10).fit(views);

        BayesianFit actual = BayesianEstimator.of("copy", VariantTest::copyGfa)
                .standardize(false)
                .draws(10)
                .fit(views);

        assertThat(actual).isInstanceOf(ArdFit.class);
        Map<String, Table> tables = actual.outputs(views).tables();
        expected.outputs(views)
                .tables()
                .forEach((name, table) ->
                        assertThat(tables.get(name).toMatrix().data).as(name).containsExactly(table.toMatrix().data));
        assertThat(actual.predict(views, "a").sd().toMatrix().data)
                .containsExactly(expected.predict(views, "a").sd().toMatrix().data);
        assertThat(actual.logLikelihood(views)).isEqualTo(expected.logLikelihood(views));
        Map.of("B", "W", "lambda", "alpha", "p", "tau", "v", "noise", "a", "pooling")
                .forEach((own, builtIn) -> assertThat(
                                actual.posterior().mean(own + "_a").toArray())
                        .containsExactly(
                                expected.posterior().mean(builtIn + "_a").toArray()));
    }

    @Test
    void aLinearGaussianVariantIsFittedFromMoments() {
        Views views = new PlantedStudy(1, 80, 2, 8, 6).views();
        Variant copy = BayesianEstimator.of("copy", VariantTest::copyGfa).latentDimensions(3);

        assertThat(copy.fit(ViewMoments.of(views)).weights("a").toMatrix().data)
                .containsExactly(copy.fit(views).weights("a").toMatrix().data, within(1e-3));
        assertThatThrownBy(() -> createRobustGfa().fit(ViewMoments.of(views)))
                .hasMessageContainingAll("robust", "all the rows");
    }

    private static Variant createRobustGfa() {
        return BayesianEstimator.of(
                "robust",
                (views, factors, options) -> createModel(
                        views, factors, (mean, scale) -> StudentT.dfLocationScale(options.get(DF), mean, scale)),
                DF);
    }

    @ParameterizedTest
    @CsvSource({", mean-field", "svi, svi"})
    void ardSelectsFactorsUnderAnotherLikelihoodDespiteOutliers(@Nullable String option, String engine) {
        Random random = new Random(3);
        PlantedStudy study = new PlantedStudy(3, 120, 1, 8, 8).withPrivate(1);
        Views views = study.map(cell -> 10 * (random.nextDouble() < 0.02 ? cell + 15 : cell))
                .views();

        var estimator = createRobustGfa().option(DF, 3.0).latentDimensions(5).draws(100);
        ArdFit fit = (ArdFit) (option == null ? estimator : estimator.with("engine", option)).fit(views);

        assertThat(fit.options().toText()).containsEntry("engine", engine).containsEntry("df", "3");
        assertThat(fit.sharedComponents()).hasSize(1);
        assertThat(fit.privateComponents("a")).hasSize(1);
        assertThat(fit.privateComponents("b")).hasSize(1);
        // The scale of a t with 3 degrees of freedom that fits normal noise of sd 5 is 4.1.
        assertThat(Statistics.mean(fit.posterior().mean("scale_a").toArray())).isCloseTo(4.1, within(0.6));
        // Mean-field's new rows have a closed form. Otherwise they are integrated, over the live factors alone.
        ModelState saved = fit.state().part("parameters");
        assertThat(saved.has("row_parameters")).isEqualTo(option != null);
        assertThat(saved.part("variant").count("factors") < 5).isEqualTo(option != null);
        assertThat(fit.score(views)[fit.sharedComponents().get(0)]).isGreaterThan(0.85);
    }

    /** Each factor loads on its own features, so that only its sign is free; with {@code isCorrelated}, a prior ties the factors. */
    private static Model createConfirmatoryModel(List<ViewData> views, boolean isCorrelated) {
        return Model.of(m -> {
            Dim factor = m.dim("factor", 2);
            Expr z = isCorrelated
                    ? m.sample(
                            "z",
                            MultivariateNormal.meanCholesky(
                                    0, m.sample("L", LkjCholesky.concentration(2, factor)), factor),
                            views.get(0).row())
                    : m.sample("z", Normal.standard(), views.get(0).row(), factor);
            for (ViewData view : views) {
                Expr isFree = Expr.index(factor).equalTo(views.indexOf(view));
                Expr w = m.sample(view.site("W"), Normal.standard(), view.feature(), factor)
                        .times(isFree);
                view.observe(
                        m,
                        Normal.meanSd(
                                z.dot(w, factor).plus(view.intercept(m)),
                                m.sample(view.site("sd"), HalfNormal.scale(1))));
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void chainsWithOppositeSignsDoNotCancel(boolean isCorrelated) {
        PlantedStudy first = new PlantedStudy(1, 60, 1, 4);
        PlantedStudy second = new PlantedStudy(2, 60, 1, 4);
        Views views = Views.of(View.of("a", first.rows.get(0)), View.of("b", second.rows.get(0)));

        BayesianFit fit = BayesianEstimator.of(
                        "confirmatory", (data, factors) -> createConfirmatoryModel(data, isCorrelated))
                .standardize(false)
                .chains(4)
                .warmup(80)
                .draws(25)
                .fit(views);

        for (PlantedStudy study : List.of(first, second)) {
            int component = study.equals(first) ? 0 : 1;
            double[] weights = fit.weights(views.names().get(component)).column(component);
            double[] signal = Arrays.stream(study.signals.get(0))
                    .mapToDouble(row -> Vectors.dot(row, weights) / Vectors.dot(weights, weights))
                    .toArray();
            double[] scores = fit.jointScores(views).column(component);
            assertThat(Vectors.norm(weights)).isCloseTo(Vectors.norm(study.loadings.get(0).data), withinPercentage(30));
            assertThat(Vectors.dot(scores, signal) / Vectors.dot(signal, signal))
                    .isCloseTo(0.9, within(0.2));
        }
        assertThat(fit.isRotationFree()).isFalse();
    }

    static Stream<Arguments> unusableModels() {
        Expr captured = Expr.of(new Random(1).doubles(30).toArray(), Dim.of("row", 30));
        return Stream.of(
                Arguments.of("no scores and loadings", (ModelFunction) (views, factors) ->
                        Model.of(m -> views.forEach(view -> view.observe(m, Normal.meanSd(view.intercept(m), 1))))),
                Arguments.of("does not observe view \"b\"", (ModelFunction)
                        (views, factors) -> createModel(views.subList(0, 1), factors, Normal::meanSd)),
                Arguments.of("other rows", (ModelFunction) (views, factors) ->
                        createModel(views, factors, (mean, sd) -> Normal.meanSd(mean.plus(captured), sd))),
                Arguments.of("summary of the data", (ModelFunction) (views, factors) -> createModel(
                        views,
                        factors,
                        (mean, sd) -> Normal.meanSd(
                                mean.plus(views.get(0)
                                        .values()
                                        .mean(views.get(0).row())
                                        .sum()),
                                sd))),
                Arguments.of("covariates of view \"a\", which has none", (ModelFunction) (views, factors) ->
                        createModel(
                                views,
                                factors,
                                (mean, sd) -> Normal.meanSd(
                                        mean.plus(views.get(0)
                                                .covariates()
                                                .sum(views.get(0).covariate())),
                                        sd))));
    }

    @ParameterizedTest
    @MethodSource("unusableModels")
    void aModelThatCannotServeNewRowsIsRefusedBeforeItIsFitted(String cause, ModelFunction model) {
        Views views = new PlantedStudy(1, 30, 1, 4, 3).views();

        assertThatThrownBy(() -> BayesianEstimator.of("unusable", model).fit(views, (done, total) -> {
                    throw new AssertionError("The engine started.");
                }))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    /** A Cauchy distribution has no moments, so its predictions come from replicates. */
    @Test
    void predictionFromReplicatesNamesARowWhereTheLikelihoodIsUndefined() {
        Views training = new PlantedStudy(4, 30, 1, 2, 2)
                .views()
                .withConfounds(SampleTable.withoutIds(30)
                        .withNumbers("dose", new Random(5).doubles(30).toArray()));
        BayesianFit fit = BayesianEstimator.of(
                        "undefined",
                        (views, factors) -> Model.of(m -> {
                            Dim factor = m.dim("factor", factors);
                            Expr z = m.sample(
                                    "z", Normal.standard(), views.get(0).row(), factor);
                            for (ViewData view : views) {
                                Expr mean = z.dot(
                                        m.sample(view.site("W"), Normal.standard(), view.feature(), factor), factor);
                                Expr dose = view.covariates()
                                        .sum(view.covariates().shape().without(view.row()));
                                view.observe(
                                        m,
                                        view.name().equals("a")
                                                ? Normal.meanSd(mean, 1)
                                                : Cauchy.locationScale(
                                                        mean.plus(dose.plus(5).log()), Expr.of(1)));
                            }
                        }))
                .engine(InferenceEngine.SVI)
                .draws(4)
                .fit(training);
        Views fresh = Views.of(List.of(new PlantedStudy(6, 2, 1, 2, 2).views().get(0)))
                .withConfounds(SampleTable.withoutIds(2).withNumbers("dose", 0.5, -100));

        assertThatThrownBy(() -> fit.predict(fresh, "b"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("no result for row 2");
    }

    @Test
    void aLikelihoodThatTheModelIgnoresIsRefused() {
        assertThatThrownBy(() -> createRobustGfa()
                        .with("likelihood", "a=poisson")
                        .fit(new PlantedStudy(1, 30, 1, 4, 3).counts(0).views()))
                .hasMessageContainingAll("StudentT", "view.observationModel()");
    }
}
