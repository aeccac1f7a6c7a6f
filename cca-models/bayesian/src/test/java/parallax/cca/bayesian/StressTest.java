package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.Prediction;
import parallax.cca.Views;

/** Awkward data gives numbers or a clear refusal, and fits may be shared and interrupted. */
class StressTest {
    /** A change to the rows of the first view. */
    enum Flaw {
        HUGE_OFFSET((row, random) -> Arrays.setAll(row, j -> row[j] + 1e9)),
        UNLIKE_UNITS((row, random) -> Arrays.setAll(row, j -> row[j] * Math.pow(1e6, j - 2))),
        REPEATED_COLUMN((row, random) -> row[1] = row[0]),
        COLLINEAR_COLUMNS((row, random) -> row[2] = row[0] - row[1]),
        ALL_COLUMNS_ALIKE((row, random) -> Arrays.fill(row, row[0])),
        CONSTANT_COLUMN((row, random) -> row[0] = 0.1),
        CONSTANT_VIEW((row, random) -> Arrays.fill(row, 3)),
        MISSING_COLUMN((row, random) -> row[0] = Double.NaN),
        MISSING_ROWS((row, random) -> Arrays.fill(row, 0, random.nextBoolean() ? row.length : 0, Double.NaN)),
        MOSTLY_MISSING((row, random) -> Arrays.setAll(row, j -> random.nextDouble() < 0.8 ? Double.NaN : row[j])),
        OUTLIERS((row, random) -> row[0] *= random.nextInt(10) == 0 ? 1e8 : 1);

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
        private final BiConsumer<double[], Random> change;

        Flaw(BiConsumer<double[], Random> change) {
            this.change = change;
        }
    }

    static Stream<Estimator<? extends BayesianFit>> estimators() {
        return Stream.of(
                ProbabilisticCca.defaults()
                        .latentDimensions(2)
                        .chains(1)
                        .warmup(20)
                        .draws(10),
                VariationalBayesCca.defaults()
                        .latentDimensions(3)
                        .engine(InferenceEngine.SVI)
                        .numSteps(150)
                        .draws(100),
                VariationalBayesCca.defaults().latentDimensions(3),
                Gfa.defaults().latentDimensions(3));
    }

    static Stream<Arguments> flawed() {
        return estimators()
                .flatMap(estimator -> Arrays.stream(Flaw.values()).map(flaw -> Arguments.of(flaw, estimator)));
    }

    @ParameterizedTest
    @MethodSource("flawed")
    void flawedDataGivesNumbersOrARefusalThatNamesTheView(Flaw flaw, Estimator<? extends BayesianFit> estimator) {
        PlantedStudy study = new PlantedStudy(flaw.name().length(), 40, 1, 5, 4);
        Random random = new Random(1);
        Arrays.stream(study.rows.get(0)).forEach(row -> flaw.change.accept(row, random));
        if (flaw == Flaw.CONSTANT_VIEW || flaw == Flaw.MISSING_COLUMN) {
            assertThatThrownBy(() -> estimator.fit(study.views()))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("\"a\"");
        } else {
            assertFinite(estimator.fit(study.views()), study.views());
        }
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void theSmallestShapesAndMoreFactorsThanDataGiveNumbers(Estimator<? extends BayesianFit> estimator) {
        for (int[] shape : new int[][] {{2, 3, 3, 1}, {30, 1, 1, 1}, {3, 1, 12, 2}, {6, 2, 2, 4}}) {
            Views views = new PlantedStudy(1, shape[0], 1, shape[1], shape[2]).views();
            assertFinite(
                    estimator.with("latentDimensions", String.valueOf(shape[3])).fit(views), views);
        }
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void aPowerOfTwoAsTheUnitChangesOnlyTheUnit(Estimator<? extends BayesianFit> estimator) {
        Views plain = new PlantedStudy(2, 40, 1, 5, 4).views();
        double expected = estimator.fit(plain).predict(plain, "b").mean().get(0, 0);
        for (double unit : new double[] {0x1p-40, 0x1p40}) {
            Views scaled =
                    new PlantedStudy(2, 40, 1, 5, 4).map(cell -> cell * unit).views();
            assertThat(estimator.fit(scaled).predict(scaled, "b").mean().get(0, 0) / unit)
                    .isCloseTo(expected, within(1e-9));
        }
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void threadsShareAnEstimatorAndAFit(Estimator<? extends BayesianFit> estimator) {
        Views views = new PlantedStudy(3, 30, 1, 4, 3).hiding(0.05).views();
        BayesianFit shared = estimator.fit(views);
        List<double[]> results = IntStream.range(0, 6)
                .parallel()
                .mapToObj(task -> task % 3 == 0 ? estimator.fit(views) : shared)
                .map(fit -> new double[] {
                    fit.logLikelihood(views),
                    fit.predict(views, "a").sd().get(0, 0),
                    fit.posterior().draws("z").cell(0)[7]
                })
                .toList();
        assertThat(results).allSatisfy(result -> assertThat(result).containsExactly(results.get(0)));
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void anInterruptionEndsAFitThatIsUnderWay(Estimator<? extends BayesianFit> estimator) {
        Views views = new PlantedStudy(4, 40, 1, 5, 4).views();
        Thread caller = Thread.currentThread();
        try {
            assertThatThrownBy(() -> estimator.fit(views, (done, total) -> caller.interrupt()))
                    .isInstanceOf(CancellationException.class);
        } finally {
            Thread.interrupted();
        }
    }

    private static void assertFinite(BayesianFit fit, Views views) {
        assertThat(fit.logLikelihood(views)).isFinite();
        assertThat(fit.elbo().orElse(0)).isFinite();
        for (String view : views.names()) {
            Prediction predicted = fit.predict(views, view);
            Stream.of(
                            fit.weights(view),
                            fit.noiseVariances(view),
                            fit.jointScores(views),
                            predicted.mean(),
                            predicted.sd())
                    .flatMapToDouble(table -> Arrays.stream(table.toMatrix().data))
                    .forEach(cell -> assertThat(cell).isFinite());
        }
        assertThat(fit.outputs(views).summary()).containsKey("log_likelihood");
    }
}
