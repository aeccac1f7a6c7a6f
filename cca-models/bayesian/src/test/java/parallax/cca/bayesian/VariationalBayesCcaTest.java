package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import parallax.numerics.Moments;
import parallax.numerics.internal.Vectors;

class VariationalBayesCcaTest {
    private static final VariationalBayesCca VBCCA =
            VariationalBayesCca.defaults().latentDimensions(10);

    /** The mean log-likelihood at the maximum of factor analysis, by EM on the covariance (Rubin and Thayer 1982). */
    private static double factorAnalysis(PlantedStudy study, int factors) {
        Moments moments = Moments.of(CommonOps_DDRM.concatColumnsMulti(
                study.rows.stream().map(DMatrixRMaj::new).toArray(DMatrixRMaj[]::new)));
        RealMatrix covariance =
                MatrixUtils.createRealMatrix(moments.scatter().get2DData()).scalarMultiply(1 / moments.count());
        RealMatrix w =
                MatrixUtils.createRealMatrix(CommonOps_DDRM.concatRowsMulti(study.loadings.toArray(DMatrixRMaj[]::new))
                        .get2DData());
        int p = w.getRowDimension();
        RealMatrix implied = w.multiply(w.transpose()).add(MatrixUtils.createRealIdentityMatrix(p));
        for (int step = 0; step < 200; step++) {
            RealMatrix gain = new LUDecomposition(implied).getSolver().solve(w);
            RealMatrix cross = covariance.multiply(gain);
            RealMatrix squares = MatrixUtils.createRealIdentityMatrix(factors)
                    .subtract(gain.transpose().multiply(w.subtract(cross)));
            w = cross.multiply(MatrixUtils.inverse(squares));
            implied = w.multiply(w.transpose());
            for (int j = 0; j < p; j++) {
                implied.addToEntry(j, j, covariance.getEntry(j, j) - Vectors.dot(w.getRow(j), cross.getRow(j)));
            }
        }
        LUDecomposition last = new LUDecomposition(implied);
        return -(p * Math.log(2 * Math.PI)
                        + Math.log(last.getDeterminant())
                        + last.getSolver().solve(covariance).getTrace())
                / 2;
    }

    @ParameterizedTest
    @EnumSource(names = {"SVI", "MEAN_FIELD"})
    void keepsTheTrueRankAndNearlyMaximisesTheLikelihood(InferenceEngine engine) {
        PlantedStudy study = new PlantedStudy(1, 1000, 4, 25, 20);
        ArdFit fit = VBCCA.engine(engine).fit(study.views());
        assertThat(fit.components()).isEqualTo(4);
        assertThat(fit.sharedComponents()).hasSize(4);
        assertThat(fit.converged()).isTrue();
        assertThat(fit.relevance().row("a")).containsExactly(fit.relevance().row("b"));
        assertThat(fit.logLikelihood(study.views())).isCloseTo(factorAnalysis(study, 4), within(0.05));
    }

    @ParameterizedTest
    @CsvSource({"2000, 200, 100", "500, 40, 40"})
    void unrelatedViewsShareNoFactorThoughTheyShareItsPrecision(int samples, int first, int second) {
        ArdFit fit = VBCCA.engine(InferenceEngine.MEAN_FIELD)
                .fit(new PlantedStudy(2, samples, 0, first, second)
                        .withPrivate(1)
                        .views());
        assertThat(fit.sharedComponents()).isEmpty();
        assertThat(fit.components()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"10, 0", "100, 0", "100, 0.3"})
    void aDominantFactorLeavesTheCountRight(double strength, double hidden) {
        assertThat(VBCCA.fit(Dominated.views(1, 300, 30, strength, (random, row, view) -> random.nextDouble() < hidden))
                        .components())
                .isEqualTo(Dominated.FACTORS);
    }

    @Test
    void aFitThatReachesItsCapIsFlagged() {
        ArdFit fit = VBCCA.engine(InferenceEngine.SVI).numSteps(3).fit(new PlantedStudy(4, 100, 2, 8, 6).views());
        assertThat(fit.converged()).isFalse();
        assertThat(fit.warnings()).anyMatch(warning -> warning.contains("limit of 3 steps"));
        assertThat(fit.elboTrace()).hasSize(3);
    }
}
