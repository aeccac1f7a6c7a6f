package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.cca.Fixtures;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.cca.linear.RidgeCca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.cca.sparse.PmdCca;

class CrossValidationTest {
    private static final CrossValidation FIVE = CrossValidation.defaults();

    @Test
    void eachScoreIsThatOfAFitWhichNeverSawTheFold() {
        Planted planted = new Planted(1, 60, 8, 6).share(1, 1);
        double[] age = planted.signal();
        Views plain = planted.add(age, 1, 0, 2).views();
        Views views = plain.withConfounds(SampleTable.of(plain.ids()).withNumbers("age", age));
        RidgeCca ridge = RidgeCca.defaults().standardize(true);
        Tuning<?> tuning = FIVE.folds(3)
                .groups(Planted.groups(views, row -> row % 3))
                .tune(ridge, Grid.of("c", 0, 0.5).and("top-features", 3, 6), views);

        assertThat(tuning.trials()).hasSize(4);
        for (Tuning.Trial trial : tuning.trials()) {
            RidgeCca setting = ridge.with("c", trial.setting().get("c"))
                    .with("topFeatures", trial.setting().get("top-features"));
            double[] expected = IntStream.range(0, 3)
                    .mapToDouble(fold ->
                            setting.fit(views.select(rows(fold, false))).score(views.select(rows(fold, true)))[0])
                    .sorted()
                    .toArray();
            assertThat(trial.scores().stream()
                            .mapToDouble(score -> score)
                            .sorted()
                            .toArray())
                    .containsExactly(expected, within(1e-10));
        }
    }

    private static int[] rows(int fold, boolean inside) {
        return IntStream.range(0, 60).filter(row -> (row % 3 == fold) == inside).toArray();
    }

    @Test
    void twinsInOneFoldCannotPassForASignal() {
        Views twins = new Planted(2, 60, 50, 50)
                .views()
                .resample(IntStream.range(0, 120).map(row -> row / 2).toArray());
        Grid grid = Grid.of("c", 0.1);
        assertThat(FIVE.tune(RidgeCca.defaults(), grid, twins).best().mean()).isGreaterThan(0.6);
        // The mean of five correlations of 12 pairs has a standard error of 0.13.
        assertThat(FIVE.groups(Planted.groups(twins, row -> row / 2))
                        .tune(RidgeCca.defaults(), grid, twins)
                        .best()
                        .mean())
                .isCloseTo(0, within(0.4));
    }

    @Test
    void thePlantedNumberOfComponentsAndASparsePenaltyAreFound() {
        Views views = new Planted(3, 300, 8, 7).share(2, 2).share(0, 0, 2, 2).views();
        Tuning<?> byCorrelation = FIVE.repeats(3).tune(Cca.defaults(), Grid.of("k", 1, 2, 3, 4), views);
        Tuning<?> byLikelihood =
                FIVE.tune(ProbabilisticPca.defaults(), Grid.of("k", 1, 2, 3, 4), views.without("view2"));
        assertThat(byCorrelation.criterion()).isEqualTo(Criterion.TOTAL_CORRELATION);
        assertThat(byCorrelation.best().scores()).hasSize(15).doesNotHaveDuplicates();
        assertThat(byLikelihood.criterion()).isEqualTo(Criterion.LOG_LIKELIHOOD);
        assertThat(List.of(byCorrelation, byLikelihood))
                .allMatch(tuning -> tuning.best().setting().get("k").equals("2"));

        Views wide = new Planted(4, 60, 200, 150).share(1.5, 1.5, 1.5).views();
        assertThat(FIVE.tune(PmdCca.defaults(), Grid.of("tau", 0.15, 1), wide)
                        .best()
                        .setting())
                .containsEntry("tau", "0.15");
    }

    @Test
    void aColumnThatVariesInOneSampleOnlyDoesNotStopTheSearch() {
        Views views = Fixtures.changed(new Planted(5, 50, 4, 3).share(0, 3, 3).views(), 0, x -> {
            IntStream.range(0, 50).forEach(row -> x.set(row, 0, row == 7 ? 1 : 0));
            return x;
        });
        Tuning<?> tuning = FIVE.tune(RidgeCca.defaults().standardize(true), Grid.of("c", 0, 0.5), views);
        assertThat(tuning.warnings()).isEmpty();
        assertThat(tuning.trials()).allMatch(trial -> trial.scores().size() == 5 && trial.mean() > 0.7);
    }

    @Test
    void aSettingThatCannotBeFittedIsPassedOverAndNamed() {
        Views wide = new Planted(6, 30, 60, 5).share(2, 2).views();
        Tuning<?> tuning = FIVE.tune(RidgeCca.defaults(), Grid.of("c", 0, 0.5), wide);
        assertThat(tuning.best().setting()).containsEntry("c", "0.5");
        assertThat(tuning.warnings()).singleElement().asString().contains("1 of 2 settings", "c=0");
        assertThatThrownBy(() -> FIVE.tune(RidgeCca.defaults(), Grid.of("c", 0), wide))
                .hasMessageContaining("No setting");
        assertThatThrownBy(() -> FIVE.tune(RidgeCca.defaults(), Grid.of("c", 2), wide))
                .hasMessageContaining("[0, 1]");
        assertThatThrownBy(() -> FIVE.folds(31).tune(RidgeCca.defaults(), Grid.of("c", 1), wide))
                .hasMessageContaining("only 30 samples");
    }
}
