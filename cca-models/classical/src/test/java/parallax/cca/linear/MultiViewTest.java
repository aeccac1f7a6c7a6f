package parallax.cca.linear;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.covariance;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scaled;
import static parallax.cca.Fixtures.simulated;

import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

class MultiViewTest {
    private static final Views THREE = reference("three");
    private static final Views TALL = reference("tall");

    @Test
    void forTwoViewsMultisetAndTensorCcaAreRidgeCca() {
        LinearFit ridge = RidgeCca.defaults().c(0.1, 0.6).latentDimensions(3).fit(TALL);
        assertSameWeights(MultisetCca.defaults().c(0.1, 0.6).latentDimensions(3).fit(TALL), ridge, 1e-12);
        assertSameWeights(TensorCca.defaults().c(0.1, 0.6).latentDimensions(3).fit(TALL), ridge, 1e-12);
    }

    @Test
    void generalizedCcaHasMultisetDirectionsAndAWhiteLatent() {
        LinearFit multiset = MultisetCca.defaults().latentDimensions(2).fit(THREE);
        GeneralizedFit fit = GeneralizedCca.defaults().latentDimensions(2).fit(THREE);
        assertThat(fit.score(THREE)).containsExactly(multiset.score(THREE), within(1e-10));
        assertThat(Vectors.difference(fit.eigenvalues(), multiset.eigenvalues()))
                .containsExactly(new double[] {1, 1}, within(1e-10));
        Views wide = reference("wide");
        DMatrixRMaj latent = GeneralizedCca.defaults()
                .c(0.3)
                .viewWeights(1, 3)
                .latentDimensions(2)
                .fit(wide)
                .sharedLatent(wide)
                .toMatrix();
        assertClose(covariance(latent, latent), CommonOps_DDRM.identity(2), 1e-10);
    }

    @Test
    void theTensorObjectiveNeverFalls() {
        double[] objectives = IntStream.rangeClosed(1, 8)
                .mapToDouble(sweeps -> TensorCca.defaults()
                        .latentDimensions(3)
                        .maxIter(sweeps)
                        .fit(THREE)
                        .objective()
                        .orElseThrow())
                .toArray();
        assertThat(objectives).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"three,0", "three,0.4", "three,1", "wide,0.5"})
    void bothEckartYoungSolversAgree(String data, double c) {
        EyCca estimator = EyCca.defaults().c(c).latentDimensions(2).tol(1e-15);
        LinearFit exact = estimator.solver(EySolver.EXACT).fit(reference(data));
        LinearFit iterated = estimator.solver(EySolver.LBFGS).fit(reference(data));
        assertThat(iterated.iterations()).isPositive();
        assertSameWeights(iterated, exact, 1e-5);
        assertThat(iterated.objective().orElseThrow())
                .isCloseTo(exact.objective().orElseThrow(), within(1e-10));
    }

    @Test
    void atItsEndsTheEckartYoungLossGivesMultisetScores() {
        for (int c = 0; c <= 1; c++) {
            assertThat(EyCca.defaults().c(c).latentDimensions(2).fit(THREE).score(THREE))
                    .containsExactly(
                            MultisetCca.defaults()
                                    .c(c)
                                    .latentDimensions(2)
                                    .fit(THREE)
                                    .score(THREE),
                            within(1e-10));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.01, 1, 100})
    void stochasticStepsSuitAnyScale(double scale) {
        Views views = scaled(TALL, scale);
        for (double c : new double[] {0, 0.3, 1}) {
            double minimum = EyCca.defaults()
                    .c(c)
                    .latentDimensions(2)
                    .fit(views)
                    .objective()
                    .orElseThrow();
            assertThat(StochasticEyCca.defaults()
                            .c(c)
                            .latentDimensions(2)
                            .fit(views)
                            .objective()
                            .orElseThrow())
                    .isCloseTo(minimum, withinPercentage(1));
        }
    }

    /** With a ridge, the units of each view change the problem, and the covariance between views can be far below that within. */
    @Property(tries = 40, seed = "1")
    void stochasticStepsSuitViewsOfUnlikeScales(
            @ForAll @IntRange(min = -4, max = 4) int power,
            @ForAll @IntRange(max = 2) int factors,
            @ForAll @IntRange(max = 2) int halves,
            @ForAll long seed) {
        Views views = changed(
                simulated(seed, 100, factors, 6, 9),
                1,
                y -> Matrices.scaledColumns(y, Vectors.filled(9, Math.pow(10, power))));
        double minimum = EyCca.defaults().c(halves / 2.0).fit(views).objective().orElseThrow();
        StochasticEyCca automatic = StochasticEyCca.defaults().c(halves / 2.0);
        for (StochasticEyCca estimator : List.of(automatic, automatic.momentum(0.9))) {
            assertThat(estimator.fit(views).objective().orElseThrow()).isCloseTo(minimum, withinPercentage(0.1));
        }
    }

    @Test
    void divergenceIsAnError() {
        assertThatThrownBy(() -> StochasticEyCca.defaults().learningRate(50).fit(TALL))
                .hasMessageContaining("Lower `learningRate`");
    }
}
