package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Prediction;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.ViewMoments;
import parallax.cca.Views;
import parallax.cca.internal.data.Folds;
import parallax.cca.linear.Cca;
import parallax.cca.linear.MultisetCca;
import parallax.cca.linear.Pls;
import parallax.cca.sparse.ElasticNetCca;
import parallax.cca.sparse.IplsCca;
import parallax.cca.sparse.PmdCca;
import parallax.cca.sparse.SparseFit;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;

class OutcomeTest {
    /** Returns unit noise, with {@code signal} added to the first {@code signalCount} features. */
    private static View drawView(
            String name, int rowCount, int width, int signalCount, IntToDoubleFunction signal, Random random) {
        double[][] rows = new double[rowCount][width];
        for (int i = 0; i < rowCount; i++) {
            int row = i;
            Arrays.setAll(rows[i], j -> random.nextGaussian() + (j < signalCount ? signal.applyAsDouble(row) : 0));
        }
        return View.of(name, rows);
    }

    private static SampleTable createClasses(int rowCount, IntFunction<String> label) {
        return SampleTable.withoutIds(rowCount)
                .withCategories(
                        "y", IntStream.range(0, rowCount).mapToObj(label).toList());
    }

    private static Views selectRange(Views views, int from, int to) {
        return views.resample(IntStream.range(from, to).toArray());
    }

    private static Accuracy measure(FittedModel fit, Views views) {
        return Accuracy.of(
                fit, views, views.findAnnotation(Views.Annotation.OUTCOME).orElseThrow());
    }

    /** Two classes, which differ in 4 features of each view. A far stronger factor that the views share is unrelated to them. */
    private static Views drawTwoClasses(int rowCount, long seed) {
        Random random = new Random(seed);
        double[] nuisance = random.doubles(rowCount, -2, 2).toArray();
        List<View> views = new ArrayList<>();
        for (String name : List.of("a", "b")) {
            double[][] rows = new double[rowCount][20];
            for (int i = 0; i < rowCount; i++) {
                int row = i;
                Arrays.setAll(rows[i], j -> random.nextGaussian() + (j < 4 ? 1.5 * (row % 2) : nuisance[row]));
            }
            views.add(View.of(name, rows));
        }
        return Views.of(views).withOutcome(createClasses(rowCount, row -> "c" + row % 2));
    }

    @Test
    void theOutcomeTurnsTheFirstComponentFromTheStrongestFactorToItself() {
        Views all = drawTwoClasses(500, 1);
        Views training = selectRange(all, 0, 100);
        for (Estimator<SparseFit> estimator : List.of(PmdCca.defaults(), IplsCca.defaults())) {
            SparseFit fit = estimator.fit(training);

            assertThat(fit.viewNames()).containsExactly("a", "b");
            assertThat(fit.selectedFeatures("a")).isNotEmpty().isSubsetOf("f1", "f2", "f3", "f4");
            // The Bayes error is 1.7%, and 6.7% from one view.
            assertThat(measure(fit, selectRange(all, 100, 500)).errorRate()).isLessThan(0.06);
            assertThat(measure(fit, selectRange(all, 100, 500).without("a")).errorRate())
                    .isLessThan(0.13);
        }
    }

    @Test
    void probabilitiesApproachTheBayesPosteriorForUnequalClassesAlongALine() {
        // A regression on indicators would never predict the middle class.
        int[] pattern = {0, 0, 0, 1, 1, 2};
        IntToDoubleFunction mean = row -> 2.0 * pattern[row % 6];
        Views views = Views.of(drawView("a", 3000, 3, 1, mean, new Random(2)))
                .withOutcome(createClasses(3000, row -> "c" + pattern[row % 6]));

        Table probabilities = Cca.defaults().fit(views).predict(views, "y").mean();

        for (int row = 0; row < 50; row++) {
            double x = views.get(0).get(row, 0);
            double[] expected = new double[3];
            Arrays.setAll(expected, index -> Math.log(3 - index) - Math.pow(x - 2 * index, 2) / 2);
            Vectors.softmaxInPlace(expected);
            assertThat(probabilities.row(views.ids().get(row))).containsExactly(expected, within(0.07));
        }
    }

    @Test
    void aWideViewOfNoiseNeitherMisleadsNorMakesProbabilitiesOverconfident() {
        Random random = new Random(3);
        Views all = Views.of(
                        drawView("signal", 680, 2, 1, row -> 2 * (row % 2), random),
                        drawView("noise", 680, 150, 0, row -> 0, random))
                .withOutcome(createClasses(680, row -> "c" + row % 2));
        Views test = selectRange(all, 80, 680);

        FittedModel fit = MultisetCca.defaults().c(0.1).fit(selectRange(all, 0, 80));

        // The best log losses possible are 0.357 and log 2 = 0.693.
        assertThat(measure(fit, test).logLoss()).isLessThan(0.43);
        assertThat(measure(fit, test.without("signal")).logLoss()).isLessThan(0.73);
    }

    @Test
    void aNumericOutcomeIsPredictedInItsUnitsWithIntervalsThatCover() {
        Random random = new Random(4);
        double[] z = random.doubles(1200).map(unused -> random.nextGaussian()).toArray();
        double[] y = Arrays.stream(z).map(value -> 50 + 10 * value).toArray();
        Views all = Views.of(drawView("a", 1200, 30, 4, row -> z[row], random))
                .withOutcome(SampleTable.withoutIds(1200).withNumbers("y", y));
        Views test = selectRange(all, 200, 1200);

        FittedModel fit = PmdCca.defaults().fit(selectRange(all, 0, 200));
        Prediction.Interval interval = fit.predictInterval(test, "y", 0.9);

        // Four features of unit signal and unit noise leave a fifth of the variance.
        assertThat(measure(fit, test).squaredError()).isCloseTo(20, within(4.0));
        assertThat(IntStream.range(0, 1000)
                        .filter(i -> interval.lower().get(i, 0) < y[200 + i]
                                && y[200 + i] < interval.upper().get(i, 0))
                        .count())
                .isBetween(850L, 950L);
    }

    @Test
    void pureNoiseGivesChanceAccuracyAndNoFinding() {
        int studyCount = 30;
        List<HeldOut> results = IntStream.range(0, studyCount)
                .mapToObj(seed -> Views.of(drawView("a", 30, 40, 0, row -> 0, new Random(1000L * seed)))
                        .withOutcome(createClasses(30, row -> "c" + row % 2)))
                .map(views -> CrossValidation.defaults().evaluate(Pls.defaults().calibrationFolds(3), views))
                .toList();

        // One study's error rate has an sd of at most the root of 2 x 0.25 / 30, which is 0.13.
        assertThat(results.stream()
                        .mapToDouble(result -> result.accuracy().orElseThrow().errorRate())
                        .average()
                        .orElseThrow())
                .isCloseTo(0.5, within(3 * 0.13 / Math.sqrt(studyCount)));
        assertThat(results.stream().filter(HeldOut::hasFinding).count()).isLessThanOrEqualTo(4);
    }

    @Test
    void replicatesOfOneSubjectStayTogetherInEveryFold() {
        View subjects = drawView("a", 20, 40, 0, row -> 0, new Random(5));
        Views views = Views.of(subjects)
                .resample(IntStream.range(0, 60).map(row -> row / 3).toArray())
                .withOutcome(createClasses(60, row -> "c" + row / 3 % 2));
        SampleTable groups = createClasses(60, row -> "subject" + row / 3);

        Accuracy split = CrossValidation.defaults()
                .evaluate(Pls.defaults(), views)
                .accuracy()
                .orElseThrow();
        HeldOut together = CrossValidation.defaults().groups(groups).evaluate(Pls.defaults(), views);

        assertThat(split.errorRate()).isLessThan(0.2);
        assertThat(together.hasFinding()).isFalse();
        assertThat(together.accuracy().orElseThrow().logLoss()).isLessThan(1);
    }

    @Test
    void theOutcomeOfNewSamplesChangesNoScoreAndNoPrediction() {
        Views views = drawTwoClasses(40, 6);
        Views flipped = views.withOutcome(createClasses(40, row -> "c" + (row + 1) % 2));
        FittedModel fit = ElasticNetCca.defaults().fit(views);

        assertThat(fit.transform(flipped).toTable().toMatrix().data)
                .isEqualTo(fit.transform(views).toTable().toMatrix().data);
        assertThat(fit.classify(flipped)).isEqualTo(fit.classify(views));
        assertThat(fit.predict(views.select(7), "y").mean().get(0, 0))
                .isCloseTo(fit.predict(views, "y").mean().get(7, 0), within(1e-12));
    }

    @Test
    void tuningMinimisesTheErrorRateAndItsConfusionCountsEachSampleOnce() {
        Random random = new Random(7);
        // Each of the two features separates one class, so one component is too few.
        Views views = Views.of(View.of(
                        "a",
                        IntStream.range(0, 60)
                                .mapToObj(row -> new double[] {
                                    random.nextGaussian() + (row % 3 == 1 ? 5 : 0),
                                    random.nextGaussian() + (row % 3 == 2 ? 5 : 0)
                                })
                                .toArray(double[][]::new)))
                .withOutcome(createClasses(60, row -> "c" + row % 3));

        Tuning<?> tuning = CrossValidation.defaults()
                .criterion(Criterion.BALANCED_ERROR_RATE)
                .tune(Pls.defaults(), Grid.of("k", 1, 2), views);
        Table confusion = tuning.heldOut().accuracy().orElseThrow().confusion().orElseThrow();

        assertThat(tuning.best().setting()).containsEntry("k", "2");
        assertThat(tuning.best().mean()).isLessThan(tuning.trials().get(0).mean());
        assertThat(confusion.rowLabels())
                .allSatisfy(
                        label -> assertThat(Vectors.sum(confusion.row(label))).isEqualTo(20));
    }

    @Test
    void foldsHaveEachStratumInEqualShares() {
        int[] strata = IntStream.range(0, 53).map(row -> row % 10 == 0 ? 1 : 0).toArray();
        List<int[]> rows =
                IntStream.range(0, 53).mapToObj(row -> new int[] {row}).toList();

        assertThat(Folds.assign(rows, strata, 5, RandomStreams.of(0))).allSatisfy(fold -> {
            assertThat(fold.length).isBetween(10, 11);
            assertThat(Arrays.stream(fold).map(row -> strata[row]).sum()).isBetween(1, 2);
        });
    }

    @Test
    void samplesWithoutAnOutcomeAreLeftOutAndAClassOfTwoSurvivesItsFolds() {
        Views views = drawTwoClasses(40, 8)
                .withOutcome(createClasses(40, row -> row < 2 ? "rare" : row < 6 ? "" : "c" + row % 2));

        FittedModel fit = PmdCca.defaults().fit(views);

        assertThat(fit.samples()).isEqualTo(36);
        assertThat(fit.warnings()).anyMatch(warning -> warning.contains("4 of 40 samples, which lack outcome"));
        assertThat(fit.classes()).containsExactly("c0", "c1", "rare");
        assertThat(CrossValidation.defaults()
                        .folds(2)
                        .evaluate(PmdCca.defaults(), views)
                        .score()
                        .mean())
                .isFinite();
    }

    @Test
    void anOutcomeThatCannotBeUsedIsRefusedWithTheRemedy() {
        Views views = drawTwoClasses(20, 9);
        SampleTable outcome = views.findAnnotation(Views.Annotation.OUTCOME).orElseThrow();

        assertThatThrownBy(() -> views.withOutcome(createClasses(20, row -> row == 0 ? "lone" : "c")))
                .hasMessageContainingAll("lone", "only 1", "merge");
        assertThatThrownBy(() -> PmdCca.defaults().fit(views.withOutcome(createClasses(20, row -> "c"))))
                .hasMessageContaining("same value");
        assertThatThrownBy(() -> PmdCca.defaults().fit(views.withConfounds(outcome)))
                .hasMessageContaining("does not vary once");
        assertThatThrownBy(() ->
                        Accuracy.of(PmdCca.defaults().fit(views), views, createClasses(20, row -> "C" + row % 2)))
                .hasMessageContainingAll("training lacked", "C0", "spelling");
        assertThatThrownBy(() -> Pls.defaults().fit(views)).hasMessageContaining("pmd, mcca or gfa");
        assertThatThrownBy(() -> ViewMoments.of(views)).hasMessageContaining("rows in memory");
        assertThatThrownBy(() -> CrossValidation.defaults()
                        .criterion(Criterion.SQUARED_ERROR)
                        .evaluate(PmdCca.defaults(), views))
                .hasMessageContaining("needs a numeric outcome");
    }
}
