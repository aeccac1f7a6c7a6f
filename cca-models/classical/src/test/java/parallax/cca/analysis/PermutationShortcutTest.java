package parallax.cca.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.Fixtures;
import parallax.cca.Views;
import parallax.cca.linear.MultisetCca;
import parallax.cca.linear.RidgeCca;
import parallax.cca.linear.TensorCca;

/** The test that whitens each view once, against refits. Tensor CCA of two views is ridge CCA, and is refitted. */
class PermutationShortcutTest {
    private static final PermutationTest TEST = PermutationTest.defaults().permutations(39);

    @ParameterizedTest
    @CsvSource({"5, 3, 0, true", "3, 5, 0.4, false", "50, 4, 0.5, true", "4, 50, 1, true"})
    void pValuesEqualThoseOfRefits(int firstWidth, int secondWidth, double c, boolean center) {
        Views views = new Planted(1, 30, firstWidth, secondWidth).share(0.7).views();
        Significance actual = TEST.test(RidgeCca.defaults().c(c).center(center).latentDimensions(2), views);
        Significance expected =
                TEST.test(TensorCca.defaults().c(c).center(center).latentDimensions(2), views);
        assertThat(actual.pValues()).isEqualTo(expected.pValues());
        assertThat(actual.statistics().get(1)).isCloseTo(expected.statistics().get(1), within(1e-9));
    }

    @Test
    void tunedPValuesEqualThoseOfRefits() {
        Views views = new Planted(2, 30, 6, 4).share(0.7).views();
        Grid grid = Grid.of("c", 0.01, 0.5, 0.99);
        CrossValidation folds = CrossValidation.defaults().folds(3);
        assertThat(TEST.test(folds.tune(RidgeCca.defaults(), grid, views), views)
                        .pValues())
                .isEqualTo(TEST.test(folds.tune(TensorCca.defaults(), grid, views), views)
                        .pValues());
    }

    @Test
    void theStatisticOfThreeViewsIsTheFitsCorrelation() {
        Views views = Fixtures.reference("three");
        MultisetCca estimator = MultisetCca.defaults().c(0, 0.3, 0.9);
        assertThat(TEST.test(estimator, views).statistics().get(0))
                .isCloseTo(estimator.fit(views).score(views)[0], within(1e-9));
    }
}
