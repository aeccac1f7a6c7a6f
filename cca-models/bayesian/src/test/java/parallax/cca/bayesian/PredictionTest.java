package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.cca.Estimator;
import parallax.cca.Prediction;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.internal.rows.linear.CellLikelihood;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.internal.rows.linear.ViewParameters;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

class PredictionTest {
    static Stream<Estimator<? extends BayesianFit>> estimators() {
        return Stream.of(
                ProbabilisticCca.defaults()
                        .latentDimensions(2)
                        .chains(1)
                        .warmup(150)
                        .draws(200),
                ProbabilisticCca.defaults().latentDimensions(2).engine(InferenceEngine.SVI),
                VariationalBayesCca.defaults().latentDimensions(4),
                VariationalBayesCca.defaults().latentDimensions(4).engine(InferenceEngine.SVI),
                Gfa.defaults().latentDimensions(4).standardize(true).noise(Gfa.NoisePrecision.PER_FEATURE));
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void intervalsCoverNewRowsInTheirOwnUnits(Estimator<? extends BayesianFit> estimator) {
        PlantedStudy study = new PlantedStudy(1, 1400, 2, 6, 5);
        for (double[] row : study.rows.get(1)) {
            Arrays.setAll(row, j -> 1e6 + row[j] * Math.pow(100, j - 2));
        }
        Views all = study.views();
        Arrays.stream(study.rows.get(1), 0, 100).forEach(row -> Arrays.fill(row, Double.NaN));
        BayesianFit fit = estimator.fit(study.views().select(Matrices.indices(400)));
        int[] later = IntStream.range(400, 1400).toArray();
        View truth = all.select(later).get("b");
        Views incomplete = study.hiding(0.4).views().select(later);

        Prediction predicted = fit.predict(Views.of(all.select(later).get("a")), "b");
        Prediction imputed = fit.impute(incomplete, "b");
        // Some 2000 cells give a share to 0.007, and the noise variances from 300 rows move it by 0.007 too.
        assertThat(coverage(predicted, truth)).isBetween(0.87, 0.93);
        assertThat(coverage(imputed, truth)).isBetween(0.87, 0.93);
        assertThat(predicted.sd().get(0, 4) / 1e4).isBetween(0.45, 1.0);

        Views single = incomplete.select(7);
        assertThat(fit.jointScores(single).toMatrix().data)
                .containsExactly(fit.jointScores(incomplete).row(single.ids().get(0)), within(1e-12));
    }

    private static double coverage(Prediction prediction, View truth) {
        double[] values = truth.values().data;
        double[] means = prediction.mean().toMatrix().data;
        double[] sds = prediction.sd().toMatrix().data;
        return IntStream.range(0, values.length)
                .filter(cell -> sds[cell] > 0)
                .mapToDouble(cell -> Math.abs(values[cell] - means[cell]) < 1.645 * sds[cell] ? 1 : 0)
                .average()
                .orElseThrow();
    }

    @Property(tries = 40, seed = "1")
    void forecastsAreThoseOfTheDenseConditionalNormal(@ForAll long seed, @ForAll boolean correlatedNoise) {
        Random random = new Random(seed);
        DMatrixRMaj w = RandomMatrices_DDRM.rectangle(6, 2, -1, 1, random);
        DMatrixRMaj joint = correlatedNoise
                ? RandomMatrices_DDRM.symmetricPosDef(6, random)
                : RandomMatrices_DDRM.diagonal(6, 0.5, 2, random);
        DMatrixRMaj noise = correlatedNoise ? joint.copy() : DMatrixRMaj.wrap(6, 1, Matrices.diagonal(joint));
        CommonOps_DDRM.multAddTransB(w, w, joint);
        double[] mean = random.doubles(6).toArray();
        double[] row = random.doubles(6, -2, 2).toArray();
        int[] seen = random.ints(3, 0, 6).sorted().distinct().toArray();
        Arrays.setAll(row, j -> Arrays.binarySearch(seen, j) < 0 ? Double.NaN : row[j]);

        ViewParameters view = new ViewParameters(CellLikelihood.GAUSSIAN, w, mean, noise, null);
        MissingnessPatterns data = new MissingnessPatterns(
                List.of(new MissingnessPatterns.Source(
                        0, CentredRows.of(DMatrixRMaj.wrap(1, 6, row)), false, view.varying(), true, null)),
                1);
        DMatrixRMaj means = new DMatrixRMaj(1, 6);
        DMatrixRMaj sds = new DMatrixRMaj(1, 6);
        Estimates.of(new FactorModel(List.of(view)), List.of(), Vectors.filled(w.numCols, 1))
                .forecast(data, 0, null, means, sds);

        DMatrixRMaj across = Matrices.rows(joint, seen);
        DMatrixRMaj coefficients = across.createLike();
        assertThat(CommonOps_DDRM.solve(Matrices.columns(across, seen), across, coefficients))
                .isTrue();
        double[] surprises = Matrices.entries(Vectors.difference(row, mean), seen);
        DMatrixRMaj shift = Products.times(DMatrixRMaj.wrap(1, seen.length, surprises), coefficients);
        DMatrixRMaj left = CommonOps_DDRM.subtract(joint, Products.transposeTimes(coefficients, across), null);
        for (int j = 0; j < 6; j++) {
            if (Double.isNaN(row[j])) {
                assertThat(means.get(j)).isCloseTo(mean[j] + shift.get(j), within(1e-10));
                assertThat(sds.get(j)).isCloseTo(Math.sqrt(left.get(j, j)), within(1e-10));
            }
        }
    }

    @Test
    void pccaRefusesMeanFieldAndNamesTheWayOut() {
        assertThatThrownBy(() -> ProbabilisticCca.defaults()
                        .engine(InferenceEngine.MEAN_FIELD)
                        .fit(new PlantedStudy(2, 20, 1, 3, 3).views()))
                .hasMessageContainingAll("not conjugate", "nuts, gibbs or svi");
    }
}
