package parallax.cca.sparse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.createContext;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scaled;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.weights;
import static parallax.cca.Fixtures.withColumn;

import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.EmptyFitException;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.EckartYoung;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.linear.Cca;
import parallax.cca.linear.EyCca;
import parallax.cca.sparse.internal.EyCoordinates;
import parallax.cca.sparse.internal.StepsTest;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

class PenalisedLossTest {
    private static final Views TALL = reference("tall");

    private static List<DMatrixRMaj> gradients(SparseFit fit, Views views) {
        List<DMatrixRMaj> weights =
                IntStream.range(0, views.size()).mapToObj(i -> weights(fit, i)).toList();
        return EckartYoung.of(Problem.of(createContext(views)), 0).at(weights).gradients();
    }

    @ParameterizedTest
    @CsvSource({"tall,0.2", "three,0.1", "wide,0.3"})
    void theElasticNetEndsAtAStationaryPoint(String data, double alpha) {
        Views views = reference(data);
        SparseFit fit = ElasticNetCca.defaults()
                .alpha(alpha)
                .latentDimensions(2)
                .tol(1e-10)
                .fit(views);
        for (int i = 0; i < views.size(); i++) {
            DMatrixRMaj pull = CommonOps_DDRM.add(-1, gradients(fit, views).get(i), -alpha / 2, weights(fit, i), null);
            StepsTest.assertStationary(weights(fit, i).data, pull.data, alpha / 2, 1e-3);
        }
        assertThat(Matrices.descendingOrder(fit.score(views))).isSorted();
    }

    @Test
    void theMultiTaskNetEndsAtAStationaryPoint() {
        SparseFit fit = MultiTaskElasticNetCca.defaults()
                .alpha(0.3)
                .l1Ratio(1)
                .latentDimensions(2)
                .tol(1e-12)
                .fit(TALL);
        assertThat(fit.selectedFeatures("view1"))
                .containsExactly("f1", "f2", "f3", "f4", "f5")
                .isEqualTo(fit.selectedFeatures("view1", 1));
        for (int j = 0; j < 8; j++) {
            double[] row = Matrices.rows(weights(fit, 0), j, 1).data;
            double[] gradient = Matrices.rows(gradients(fit, TALL).get(0), j, 1).data;
            Vectors.addScaled(0.3, Vectors.normalize(row), gradient);
            assertThat(Vectors.norm(gradient)).isLessThan(j < 5 ? 1e-4 : 0.3);
        }
    }

    @Property(tries = 20, seed = "1")
    void noStepRaisesThePenalisedLoss(@ForAll int seed, @ForAll boolean byRow) {
        Problem problem = Problem.of(createContext(simulated(seed, 30, 2, 6, 40)));
        EyCoordinates state = EyCoordinates.start(problem, Multiset.ridgeStart(problem, 2), false);
        double previous = Double.POSITIVE_INFINITY;
        for (int step = 0; step < 100; step++) {
            state.selectFeature(step % 2, step / 2 % (step % 2 == 0 ? 6 : 40));
            if (byRow) {
                state.shrinkRow(0.1, 0.2);
            } else {
                state.minimizeEach(0.1, 0.2, false);
            }
            double objective = state.loss();
            for (DMatrixRMaj w : state.weights()) {
                for (double[] row : w.get2DData()) {
                    objective += 0.1 * (byRow ? Vectors.norm(row) : StepsTest.l1(row)) + 0.1 * Vectors.dot(row, row);
                }
            }
            assertThat(objective).isLessThanOrEqualTo(previous + 1e-12);
            previous = objective;
        }
    }

    @Test
    void withoutAPenaltyItIsCcaAndWithOneComponentBothNetsAgree() {
        assertThat(ElasticNetCca.defaults()
                        .alpha(0)
                        .latentDimensions(2)
                        .tol(1e-12)
                        .fit(TALL)
                        .objective()
                        .orElseThrow())
                .isCloseTo(
                        EyCca.defaults()
                                .latentDimensions(2)
                                .fit(TALL)
                                .objective()
                                .orElseThrow(),
                        within(1e-9));
        assertSameWeights(
                MultiTaskElasticNetCca.defaults().alpha(1).tol(1e-14).fit(TALL),
                ElasticNetCca.defaults().alpha(1).tol(1e-14).fit(TALL),
                1e-6);
    }

    @Test
    void smallUnitsEmptyTheFitAndTheErrorSuggestsStandardising() {
        assertThatThrownBy(() -> ElasticNetCca.defaults().alpha(1).fit(scaled(TALL, 0.1)))
                .isInstanceOf(EmptyFitException.class)
                .hasMessageContainingAll("`alpha`", "`standardize`");
    }

    @Test
    void matchingPursuitIsCcaOnAnExactNumberOfFeaturesInAnyUnits() {
        OmpCca omp = OmpCca.defaults().nNonzeroCoefs(3, 4).latentDimensions(2);
        SparseFit fit = omp.fit(TALL);
        Views chosen = TALL;
        for (int i = 0; i < 2; i++) {
            View view = TALL.get(i);
            int[] columns = fit.selectedFeatures(view.name()).stream()
                    .mapToInt(view.featureNames()::indexOf)
                    .toArray();
            assertThat(columns).hasSize(3 + i);
            chosen = changed(chosen, i, x -> Matrices.columns(x, columns));
        }
        assertThat(fit.score(TALL))
                .containsExactly(Cca.defaults().latentDimensions(2).fit(chosen).score(chosen), within(1e-10));
        assertThat(omp.fit(withColumn(TALL, 0, x -> 1e-6 * x)).selectedFeatures("view1"))
                .isEqualTo(fit.selectedFeatures("view1"));
        assertThatThrownBy(() -> omp.nNonzeroCoefs(30).fit(reference("wide")))
                .hasMessageContainingAll("automatic", "`nNonzeroCoefs`");
    }
}
