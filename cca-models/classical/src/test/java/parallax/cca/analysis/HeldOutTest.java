package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.Views;
import parallax.cca.analysis.internal.Splits;
import parallax.cca.internal.data.Folds;
import parallax.cca.linear.RidgeCca;
import parallax.cca.sparse.PmdCca;
import parallax.numerics.RandomStreams;

class HeldOutTest {
    private static final CrossValidation FIVE = CrossValidation.defaults();

    @Test
    void eachFoldIsScoredAtTheChoiceOfASearchThatNeverSawIt() {
        Views views = new Planted(1, 50, 20, 10).share(0.7, 0.7).views();
        Grid grid = Grid.of("tau", 0.3, 0.5, 1);
        double expected = 0;
        for (int index = 0; index < 5; index++) {
            int fold = index;
            Views train = views.select(
                    IntStream.range(0, 50).filter(row -> row / 10 != fold).toArray());
            Tuning<?> inner =
                    FIVE.folds(4).groups(Planted.groups(train, row -> row / 10)).tune(PmdCca.defaults(), grid, train);
            expected += inner.estimator()
                            .fit(train)
                            .score(views.select(
                                    IntStream.range(10 * fold, 10 * fold + 10).toArray()))[0]
                    / 5;
        }
        Tuning<?> tuning = FIVE.groups(Planted.groups(views, row -> row / 10)).tune(PmdCca.defaults(), grid, views);
        assertThat(tuning.heldOut().score().mean())
                .isCloseTo(expected, within(1e-8))
                .isNotCloseTo(tuning.best().mean(), within(1e-3));
    }

    @ParameterizedTest
    @CsvSource({"2, 40, 12", "3, 40, 12", "5, 40, 30", "10, 40, 60", "5, 5000, 16"})
    void innerFitsAndTestsExcludeTheOuterFold(int folds, int sampleCount, int expectedFitCount) {
        List<int[]> units =
                IntStream.range(0, sampleCount).mapToObj(row -> new int[] {row}).toList();
        List<int[]> outer = IntStream.range(0, 2)
                .boxed()
                .flatMap(repeat -> Folds.assign(
                        units,
                        new int[units.stream().mapToInt(unit -> unit.length).sum()],
                        folds,
                        RandomStreams.of(repeat))
                        .stream())
                .toList();
        NestedFolds plan = new NestedFolds(outer, folds, Splits.indexGroups(units, sampleCount), true);
        assertThat(plan.getSplits()).hasSize(expectedFitCount);
        for (int fold = 0; fold < outer.size(); fold++) {
            assertThat(plan.getInnerTests(fold)).isNotEmpty();
            for (NestedFolds.TestIndex index : plan.getInnerTests(fold)) {
                NestedFolds.Split split = plan.getSplits().get(index.split());
                int[] expected = IntStream.concat(
                                Arrays.stream(outer.get(fold)),
                                Arrays.stream(split.tests().get(index.test())))
                        .sorted()
                        .toArray();
                assertThat(Arrays.stream(split.excluded()).sorted().distinct().toArray())
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void tuningPmdOnNoiseGivesNoFindingAndAnUnbiasedFigure() {
        List<Tuning<?>> tunings = IntStream.range(0, 100)
                .<Tuning<?>>mapToObj(
                        seed -> FIVE.tune(PmdCca.defaults().tol(1e-2), new Planted(seed, 30, 16, 8).views()))
                .toList();
        double[] scores = tunings.stream()
                .mapToDouble(tuning -> tuning.heldOut().score().mean())
                .toArray();
        double sd = Math.sqrt(FoldStatistics.computeVariance(scores));
        // At a rate of 5%, more than 10 findings in 100 have probability 0.01.
        assertThat(tunings).filteredOn(tuning -> tuning.heldOut().hasFinding()).hasSizeLessThanOrEqualTo(10);
        assertThat(Arrays.stream(scores).average().orElseThrow()).isCloseTo(0, within(0.3 * sd));
        assertThat(tunings.stream()
                        .mapToDouble(tuning -> tuning.best().mean())
                        .average()
                        .orElseThrow())
                .isGreaterThan(0.3 * sd);
        assertThat(tunings.stream()
                        .mapToDouble(tuning -> tuning.heldOut().score().standardError())
                        .average()
                        .orElseThrow())
                .isBetween(0.9 * sd, 1.4 * sd);
    }

    @Test
    void tuningPmdFindsAPlantedSignalAndCoversItsCorrelationOnNewSamples() {
        Views all = new Planted(2, 2060, 100, 30).share(1, 1, 1, 1, 1).views();
        Views train = all.select(IntStream.range(0, 60).toArray());
        Tuning<?> tuning = FIVE.tune(PmdCca.defaults(), train);
        double expected = tuning.estimator()
                .fit(train)
                .score(all.select(IntStream.range(60, 2060).toArray()))[0];
        assertThat(tuning.heldOut().hasFinding()).isTrue();
        assertThat(tuning.heldOut().score().mean())
                .isCloseTo(expected, within(2 * tuning.heldOut().score().standardError()));
    }

    @Test
    void duplicatedSamplesInGroupsDoNotShrinkTheStandardError() {
        Views twins = new Planted(3, 100, 5, 5)
                .views()
                .resample(IntStream.range(0, 400).map(row -> row / 4).toArray());
        HeldOut heldOut = FIVE.groups(Planted.groups(twins, row -> row / 4)).evaluate(RidgeCca.defaults(), twins);
        assertThat(heldOut.score().standardError()).isCloseTo(Math.sqrt(2.0 / 100), within(0.02));
    }

    @Test
    void thePermutationTestOfATuningHoldsItsLevelOnNoise() {
        Grid grid = Grid.of("c", 0.001, 0.5, 1);
        PermutationTest test = PermutationTest.defaults().permutations(19);
        double adjustedSum = 0;
        double fixedSum = 0;
        for (int seed = 0; seed < 100; seed++) {
            Views views = new Planted(seed, 24, 8, 6).views();
            Tuning<?> tuning = FIVE.folds(3).tune(RidgeCca.defaults(), grid, views);
            double adjusted = test.test(tuning, views).pValues().get(0);
            double fixed = test.test(tuning.estimator(), views).pValues().get(0);
            assertThat(adjusted).isGreaterThanOrEqualTo(fixed);
            adjustedSum += adjusted;
            fixedSum += fixed;
        }
        // An exact p-value from 19 permutations has mean 0.525 and sd 0.29.
        assertThat(adjustedSum / 100).isGreaterThan(0.525 - 2 * 0.029).isGreaterThan(fixedSum / 100 + 0.05);

        Views linked = new Planted(1, 40, 8, 6).share(2, 2).views();
        Tuning<?> tuning = FIVE.tune(RidgeCca.defaults(), grid.and("top-features", 4, 8), linked);
        assertThat(test.test(tuning, linked).pValues()).containsExactly(0.05);
        assertThat(Analysis.of(tuning.estimator().fit(linked), linked)
                        .with(tuning)
                        .with(test.test(tuning.estimator(), linked))
                        .warnings())
                .anyMatch(warning -> warning.contains("p-values are too small"));
    }
}
