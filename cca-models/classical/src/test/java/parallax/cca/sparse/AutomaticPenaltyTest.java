package parallax.cca.sparse;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.cca.Estimator;
import parallax.cca.Fixtures;
import parallax.cca.Options;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.classical.internal.ClassicalEstimators;

/** With no option set, every sparse method selects features, and the planted ones. */
class AutomaticPenaltyTest {
    private static final Views WIDE = plantSupport(1, 64, 10, 1.5, 3116, 20);
    private static final Views BOTH_WIDE = plantSupport(2, 50, 6, 1.5, 600, 500);
    private static final Views TALL = plantSupport(3, 2000, 5, 0.5, 30, 20, 12);
    private static final Views SMALL = plantSupport(4, 20, 3, 2, 8, 6);

    static Stream<Estimator<?>> listSparseEstimators() {
        return Stream.of(
                        "pmd",
                        "span",
                        "parkhomenko",
                        "ipls",
                        "waijenborg",
                        "admm",
                        "elastic-net",
                        "multitask-elastic-net",
                        "omp",
                        "sar")
                .map(ClassicalEstimators::named);
    }

    /** Returns noise with one factor on the first {@code supportSize} features of each view, in units from 1e-3 to 1e3. */
    private static Views plantSupport(long seed, int sampleCount, int supportSize, double loading, int... widths) {
        Random random = new Random(seed);
        double[] factor = IntStream.range(0, sampleCount)
                .mapToDouble(i -> random.nextGaussian())
                .toArray();
        double[][][] views = new double[widths.length][sampleCount][];
        for (int view = 0; view < widths.length; view++) {
            for (int i = 0; i < sampleCount; i++) {
                double signal = loading * factor[i];
                views[view][i] = IntStream.range(0, widths[view])
                        .mapToDouble(
                                j -> Math.pow(10, j % 7 - 3) * (random.nextGaussian() + (j < supportSize ? signal : 0)))
                        .toArray();
            }
        }
        return Views.of(views);
    }

    private static void assertRecovers(Estimator<?> estimator, Views views, int supportSize) {
        SparseFit fit = (SparseFit) estimator.fit(views);
        for (View view : views) {
            List<String> selected = fit.selectedFeatures(view.name());
            long hitCount = view.featureNames().subList(0, supportSize).stream()
                    .filter(selected::contains)
                    .count();
            assertThat(selected).as(view.toString()).hasSizeLessThan(view.features());
            assertThat((double) hitCount / supportSize).as("recall in %s", view).isGreaterThanOrEqualTo(0.6);
            assertThat((double) hitCount / selected.size())
                    .as("precision in %s", view)
                    .isGreaterThanOrEqualTo(0.4);
        }
    }

    @ParameterizedTest
    @MethodSource("listSparseEstimators")
    void recoversThePlantedSupportInMixedUnits(Estimator<?> estimator) {
        assertRecovers(estimator, WIDE, 10);
        assertRecovers(estimator, BOTH_WIDE, 6);
        assertRecovers(estimator, TALL, 5);
        assertRecovers(estimator, SMALL, 3);
    }

    @ParameterizedTest
    @MethodSource("listSparseEstimators")
    void selectsAStrictSubsetOfADenseSignal(Estimator<?> estimator) {
        for (int seed = 0; seed < 20; seed++) {
            Views views = plantSupport(seed, 30 + 20 * seed, 100, 1, 2 + seed, 3 + seed % 4);
            SparseFit fit = (SparseFit) estimator.fit(views);
            for (View view : views) {
                assertThat(fit.selectedFeatures(view.name()))
                        .as("seed %d", seed)
                        .hasSizeBetween(1, view.features() - 1);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("listSparseEstimators")
    void selectsTheSameFeaturesInAnyCommonUnitWithoutStandardizing(Estimator<?> estimator) {
        Estimator<?> raw = estimator.with("standardize", "false");
        Views views = Fixtures.reference("tall");
        List<String> expected = ((SparseFit) raw.fit(views)).selectedFeatures("view1");
        for (double unit : new double[] {1e-8, 1e8}) {
            assertThat(((SparseFit) raw.fit(Fixtures.scaled(views, unit))).selectedFeatures("view1"))
                    .isEqualTo(expected);
        }
    }

    @Test
    void appliesAnExplicitPenaltyInTheUnitsOfTheData() {
        PmdCca explicit = PmdCca.defaults().tau(1);
        assertThat(explicit.options().get(Options.STANDARDIZE)).isFalse();
        assertThat(explicit.fit(SMALL).selectedFeatures("view1")).hasSize(8);
        assertThat(explicit.with("tau", "auto").options())
                .isEqualTo(PmdCca.defaults().options());
        assertThat(PmdCca.defaults().options().get(Options.STANDARDIZE)).isTrue();
    }
}
