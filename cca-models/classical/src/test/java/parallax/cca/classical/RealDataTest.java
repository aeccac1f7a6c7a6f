package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Fixtures;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.cca.linear.LinearFit;
import parallax.cca.linear.TensorCca;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** Other people's data, which the tests skip without. */
class RealDataTest {
    /** These have no penalty, so views of more features than samples correlate perfectly by construction. */
    private static final Set<String> UNPENALISED = Set.of("cca", "huber", "projection-pursuit");

    static Stream<Estimator<?>> estimators() {
        return ContractTest.estimators()
                .map(estimator -> switch (estimator.method().name()) {
                    case "rcca", "mcca", "gcca", "tcca", "ccaey", "stochastic-ccaey" -> estimator.with("c", "0.5");
                    case "ipls", "waijenborg" -> estimator.with("alpha", "0.01");
                    case "elastic-net", "multitask-elastic-net" -> estimator.with("alpha", "0.5");
                    case "admm", "parkhomenko" -> estimator.with("tau", "2");
                    case "pmd" -> estimator.with("tau", "0.4");
                    case "span" -> estimator.with("span", "10");
                    case "ransac" -> estimator.with("maxTrials", "24");
                    case "trimmed" -> estimator.with("nStarts", "2");
                    default -> estimator;
                });
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void nutrimouse(Estimator<?> estimator) {
        Views views = ContractTest.taken(estimator, Fixtures.shared("nutrimouse", "gene", "lipid"));
        fitOrRefuse(estimator, views)
                .ifPresent(fit -> assertThat(strength(fit, views)).isGreaterThan(0.6));
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void breastTumoursGeneraliseToTheTestSet(Estimator<?> estimator) {
        Views training =
                ContractTest.taken(estimator, Fixtures.shared("breast-tcga/train", "mrna", "mirna", "protein"));
        Views test = ContractTest.taken(estimator, Fixtures.shared("breast-tcga/test", "mrna", "mirna"));
        // TCCA maximises a third moment, not a correlation, so it need only beat chance by three standard errors.
        double least = estimator instanceof TensorCca ? 3 / Math.sqrt(test.samples()) : 0.6;
        fitOrRefuse(estimator, training)
                .ifPresent(fit -> assertThat(strength(fit, test)).isGreaterThan(least));
    }

    @Test
    void ccaOnRankDeficientDigitsEqualsCancor() {
        Views views = Fixtures.shared("mfeat", "fou", "fac");
        LinearFit fit = Cca.defaults().latentDimensions(76).fit(views);
        double[] correlations = fit.score(views);
        // From cancor in R 4.5.3.
        assertThat(Matrices.entries(correlations, new int[] {0, 1, 2, 9, 39, 75}))
                .containsExactly(
                        new double[] {
                            0.971347905470,
                            0.959056251221,
                            0.909723335017,
                            0.700673977681,
                            0.374476397102,
                            0.159104337639
                        },
                        within(1e-9));
        assertThat(Vectors.sum(correlations)).isCloseTo(32.7873486815, within(1e-8));
        assertThat(fit.warnings()).singleElement().asString().contains("216", "rank 213");
    }

    private static Optional<FittedModel> fitOrRefuse(Estimator<?> estimator, Views views) {
        if (UNPENALISED.contains(estimator.method().name())) {
            assertThatThrownBy(() -> estimator.fit(views))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("correlation of 1 is automatic");
            return Optional.empty();
        }
        return Optional.of(estimator.with("standardize", "true").fit(views));
    }

    /** The best correlation between views or, for one view, between a feature and a score. */
    private static double strength(FittedModel fit, Views views) {
        return views.size() > 1
                ? Arrays.stream(fit.score(views)).max().orElseThrow()
                : Vectors.maxAbs(fit.loadings(views, views.get(0).name()).column(0));
    }
}
