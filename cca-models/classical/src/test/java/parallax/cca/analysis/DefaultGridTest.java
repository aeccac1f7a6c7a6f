package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.cca.Estimator;
import parallax.cca.Fixtures;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.cca.linear.RidgeCca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.cca.robust.TrimmedCca;
import parallax.cca.sparse.PmdCca;

class DefaultGridTest {
    private static final Views VIEWS = new Planted(1, 45, 4, 3).share(2, 2).views();

    @ParameterizedTest
    @MethodSource("parallax.cca.classical.internal.ClassicalEstimators#all")
    void everyMethodIsTunedWithoutAGrid(Estimator<?> estimator) {
        Views views = estimator.method().maxViews() == 1 ? VIEWS.without("view2") : VIEWS;
        Tuning<?> tuning = CrossValidation.defaults().folds(3).tune(estimator, views);
        assertThat(tuning.trials())
                .filteredOn(trial -> trial.failure().isEmpty())
                .hasSizeGreaterThan(1);
        if (views.size() == 1) {
            assertThat(tuning.best().setting()).containsEntry("k", "1");
        } else {
            assertThat(tuning.heldOut().hasFinding()).isTrue();
        }
    }

    @Test
    void optionsThatAreSetStayFixedAndKIsTunedLast() {
        assertThat(Grid.defaults(TrimmedCca.defaults(), VIEWS).options()).containsExactly("c", "hFrac");
        assertThat(Grid.defaults(TrimmedCca.defaults().c(0.1), VIEWS).options()).containsExactly("hFrac");
        assertThat(listValues(TrimmedCca.defaults().c(0.1).hFrac(0.8), VIEWS, "k"))
                .containsExactly("1");
        assertThat(listValues(RidgeCca.defaults().c(0), VIEWS, "k")).containsExactly("1", "2", "3");
        assertThat(listValues(Cca.defaults().latentDimensions(2), VIEWS, "k")).containsExactly("1", "2");
        assertThat(listValues(ProbabilisticPca.defaults(), VIEWS.without("view1"), "k"))
                .containsExactly("1", "2");
    }

    @Test
    void explicitPenaltiesOfTheGridKeepTheScaleOfTheAutomaticOne() {
        assertThat(listValues(PmdCca.defaults(), VIEWS, "tau")).contains("auto");
        assertThat(listValues(PmdCca.defaults(), VIEWS, "standardize")).containsOnly("true");
        assertThat(Grid.defaults(PmdCca.defaults().standardize(false), VIEWS).options())
                .containsExactly("tau");
    }

    @Test
    void ridgesFollowTheUnitsOfTheData() {
        Views views = new Planted(2, 40, 60, 30).share(1, 1, 1, 1, 1).views();
        List<Tuning.Trial> expected =
                CrossValidation.defaults().tune(RidgeCca.defaults(), views).trials();
        for (double unit : new double[] {1e-4, 1e4}) {
            List<Tuning.Trial> trials = CrossValidation.defaults()
                    .tune(RidgeCca.defaults(), Fixtures.scaled(views, unit))
                    .trials();
            for (int index = 0; index < expected.size(); index++) {
                // The ridges are rounded to two digits.
                assertThat(trials.get(index).mean())
                        .isCloseTo(expected.get(index).mean(), within(0.01));
            }
        }
    }

    private static List<String> listValues(Estimator<?> estimator, Views views, String option) {
        return Grid.defaults(estimator, views).settings().stream()
                .map(setting -> setting.get(option))
                .toList();
    }
}
