package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.scores;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.withColumn;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Prediction;
import parallax.cca.Scaling;
import parallax.cca.Scores;
import parallax.cca.ViewMoments;
import parallax.cca.Views;
import parallax.cca.analysis.Bootstrap;
import parallax.cca.analysis.Intervals;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.analysis.WilksTest;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.linear.Cca;
import parallax.cca.linear.RidgeCca;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

class MissingCellsTest {
    private static final RidgeCca RIDGE = RidgeCca.defaults().c(0.5).standardize(true);
    private static final Views ALL = simulated(1, 800, 2, 12, 10);
    private static final Views TRAINING = ALL.select(Matrices.indices(300));
    private static final Views TEST = ALL.select(IntStream.range(300, 800).toArray());

    /** An expected score has slope 1 as a regressor of the complete one. Its standard error here is under 0.03. */
    @ParameterizedTest
    @CsvSource({"rcca, 0.1", "rcca, 0.5", "pmd, 0.3", "ipls, 0.5"})
    void scoresOfIncompleteRowsAreNotShrunkAndBeatMeanImputation(String method, double share) {
        Estimator<?> estimator = ClassicalEstimators.named(method);
        Views training = removeCells(TRAINING, 1, row -> share);
        Views test = removeCells(TEST, 2, row -> share);
        FittedModel fit = estimator.fit(training);
        double[] estimated = scores(fit, test, 0).data;
        assertThat(Vectors.dot(estimated, scores(fit, TEST, 0).data) / Vectors.dot(estimated, estimated))
                .isCloseTo(1, within(0.1));
        assertThat(fit.score(test)[0])
                .isGreaterThan(estimator.fit(fillMeans(training)).score(fillMeans(test))[0]);
    }

    @Test
    void imputedCellsHaveTheErrorOfTheirSd() {
        Views test = removeCells(TEST, 2, row -> 0.3);
        for (FittedModel fit :
                new FittedModel[] {RIDGE.fit(removeCells(TRAINING, 1, row -> 0.3)), RIDGE.fit(TRAINING)}) {
            Prediction imputed = fit.impute(test, "view1");
            double[] errors = Vectors.difference(
                    imputed.mean().toMatrix().data, TEST.get(0).values().data);
            double[] sds = imputed.sd().toMatrix().data;
            // About 1,650 cells give the mean of squared z-scores a standard error of 0.04.
            assertThat(IntStream.range(0, sds.length)
                            .filter(cell -> sds[cell] > 0)
                            .mapToDouble(cell -> Math.pow(errors[cell] / sds[cell], 2))
                            .average()
                            .orElseThrow())
                    .isCloseTo(1, within(0.15));
        }
    }

    @Test
    void aMeanIsRecoveredWhereAnotherFeatureDecidesWhatIsMissing() {
        Random random = new Random(3);
        double[][] rows = new double[600][];
        Arrays.setAll(rows, row -> {
            double z = random.nextGaussian();
            double[] cells = IntStream.range(0, 5)
                    .mapToDouble(j -> z + 0.3 * random.nextGaussian())
                    .toArray();
            cells[0] = cells[1] > 0 ? Double.NaN : cells[0];
            return cells;
        });
        // The observed cells have a mean of -0.76.
        assertThat(RIDGE.fit(Views.of(
                                rows,
                                ALL.select(Matrices.indices(600))
                                        .get(1)
                                        .values()
                                        .get2DData()))
                        .scaling("view1")
                        .means()[0])
                .isCloseTo(0, within(0.15));
    }

    @Test
    void filledCellsDependOnNoOtherViewNoOtherNewRowAndNoUnit() {
        Views training = removeCells(TRAINING, 1, row -> 0.3);
        Views test = removeCells(TEST, 2, row -> 0.3);
        Scaling scaling = RIDGE.fit(training).scaling("view1");
        DMatrixRMaj expected = scaling.apply(test.get(0));
        Views unrelated =
                changed(training, 1, x -> simulated(9, 300, 1, 4).get(0).values());
        assertClose(RIDGE.fit(unrelated).scaling("view1").apply(test.get(0)), expected, 0);
        assertClose(scaling.apply(test.select(7).get(0)), Matrices.rows(expected, 7, 1), 1e-10);
        assertClose(
                RIDGE.fit(withColumn(training, 3, x -> 1e6 * x + 1e9))
                        .scaling("view1")
                        .apply(withColumn(test, 3, x -> 1e6 * x + 1e9).get(0)),
                expected,
                1e-8);
    }

    @Test
    void aFitFromMomentsFillsNewRowsAsAFitOfTheRowsDoes() {
        Views test = removeCells(TEST, 2, row -> 0.3);
        assertClose(scores(RIDGE.fit(ViewMoments.of(TRAINING)), test, 0), scores(RIDGE.fit(TRAINING), test, 0), 1e-8);
    }

    /** Free permutations reject about 40% of these. At the nominal rate, more than 7 of 40 has probability 0.001. */
    @Test
    void thePermutationTestKeepsItsLevelWhereTheSameSamplesLackMostCellsOfBothViews() {
        PermutationTest test = PermutationTest.defaults().permutations(19);
        assertThat(IntStream.range(0, 40)
                        .mapToObj(seed -> removeCells(
                                simulated(1_000_003L * seed, 30, 0, 80, 80), seed, row -> row % 10 == 0 ? 0.05 : 0.6))
                        .filter(noise -> test.test(RIDGE, noise).pValues().get(0) <= 0.05)
                        .count())
                .isLessThanOrEqualTo(7);
        assertThat(test.test(RIDGE.latentDimensions(2), removeCells(TRAINING, 1, row -> 0.5))
                        .pValues())
                .containsExactly(0.05, Double.NaN);
    }

    @Test
    void loadingsUseTheObservedCellsAndTheBootstrapRefillsEachResample() {
        Views training = removeCells(TRAINING, 1, row -> 0.3);
        FittedModel fit = RIDGE.fit(training);
        double loading = fit.loadings(training, "view1").get(2, 0);
        assertThat(loading)
                .isCloseTo(
                        Scores.correlation(Matrices.column(training.get(0).values(), 2), scores(fit, training, 0).data),
                        within(1e-10));
        Intervals.Bounds bounds = Bootstrap.defaults()
                .resamples(20)
                .run(RIDGE, training)
                .loadings()
                .get("view1");
        assertThat(loading)
                .isStrictlyBetween(bounds.lower().get(2, 0), bounds.upper().get(2, 0));
    }

    @Test
    void wilksTestIsRefused() {
        Views training = removeCells(TRAINING, 1, row -> 0.1);
        assertThatThrownBy(() -> WilksTest.of(Cca.defaults().fit(training), training))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("missing cells");
    }

    /** Removes each cell with its row's probability, but leaves every row one. */
    private static Views removeCells(Views views, long seed, IntToDoubleFunction shareOfRow) {
        Random random = new Random(7919 * seed + 1);
        Views incomplete = views;
        for (int view = 0; view < views.size(); view++) {
            incomplete = changed(incomplete, view, x -> {
                Arrays.setAll(
                        x.data,
                        cell -> random.nextDouble() < shareOfRow.applyAsDouble(cell / x.numCols)
                                        && cell % x.numCols != cell / x.numCols % x.numCols
                                ? Double.NaN
                                : x.data[cell]);
                return x;
            });
        }
        return incomplete;
    }

    private static Views fillMeans(Views views) {
        Views filled = views;
        for (int view = 0; view < views.size(); view++) {
            double[] means = Scaling.of(views.get(view), true, false).means();
            filled = changed(filled, view, x -> {
                Arrays.setAll(x.data, cell -> Double.isNaN(x.data[cell]) ? means[cell % x.numCols] : x.data[cell]);
                return x;
            });
        }
        return filled;
    }
}
