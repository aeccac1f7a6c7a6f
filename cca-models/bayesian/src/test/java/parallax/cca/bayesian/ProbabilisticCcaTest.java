package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.dense.row.SpecializedOps_DDRM;
import org.junit.jupiter.api.Test;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.inference.nuts.Nuts;
import parallax.internal.rows.linear.CellLikelihood;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.internal.rows.linear.ViewParameters;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.posterior.Draws;

class ProbabilisticCcaTest {
    private static final ProbabilisticCca PCCA = ProbabilisticCca.defaults().latentDimensions(2);

    @Test
    void alignedDrawsRecoverPlantedLoadingsWhereTheRawMeanShrinks() {
        PlantedStudy study = new PlantedStudy(1, 2000, 2, 6, 5);
        BayesianFit fit = PCCA.fit(study.views());
        DMatrixRMaj truth = study.loadings.get(0);
        DMatrixRMaj found = fit.weights("a").toMatrix();
        // W is known up to a rotation, and an entry of W W' to about sqrt(2 / 2000), or 3%, of its size.
        DMatrixRMaj implied = Products.timesTranspose(truth, truth);
        assertThat(SpecializedOps_DDRM.diffNormF(Products.timesTranspose(found, found), implied))
                .isLessThan(0.1 * NormOps_DDRM.normF(implied));
        assertThat(fit.converged()).isTrue();
        assertThat(fit.warnings()).isEmpty();
        assertThat(fit.noiseVariances("b").column(0)).containsExactly(Vectors.filled(5, 0.25), within(0.06));

        Model model =
                ProbabilisticCca.model(ViewData.of(study.views(), false), 2, ProbabilisticCca.NoiseCovariance.DIAGONAL);
        assertThat(Vectors.norm(Nuts.defaults().fit(model).mean("W_a").toArray()))
                .isLessThan(0.06 * NormOps_DDRM.normF(truth));
    }

    @Test
    void manyFeaturesAreFittedByGibbs() {
        PlantedStudy study = new PlantedStudy(1, 100, 2, 60, 50);
        BayesianFit fit = PCCA.chains(2).warmup(50).draws(100).fit(study.views());
        assertThat(fit.posterior().run().engine()).isEqualTo("Gibbs");
        // With 100 rows, an entry of W W' is known to about sqrt(2 / 100), or 14%, of its size.
        DMatrixRMaj implied = Products.timesTranspose(study.loadings.get(0), study.loadings.get(0));
        DMatrixRMaj found = fit.weights("a").toMatrix();
        assertThat(SpecializedOps_DDRM.diffNormF(Products.timesTranspose(found, found), implied))
                .isLessThan(0.4 * NormOps_DDRM.normF(implied));
        assertThat(fit.posterior().mean("z").toArray())
                .containsExactly(fit.jointScores(study.views()).toMatrix().data, within(0.06));
    }

    @Test
    void theDrawsOfZTurnWithTheirLoadings() {
        PlantedStudy study = new PlantedStudy(2, 300, 2, 6, 5);
        BayesianFit fit = PCCA.fit(study.views());
        assertThat(fit.posterior().mean("z").toArray())
                .containsExactly(fit.jointScores(study.views()).toMatrix().data, within(0.06));
    }

    @Test
    void multiplyingAColumnByAMillionChangesOnlyItsUnits() {
        PlantedStudy study = new PlantedStudy(3, 200, 2, 5, 4);
        BayesianFit before = PCCA.fit(study.views());
        double logLikelihood = before.logLikelihood(study.views());
        double[] scores = before.jointScores(study.views()).toMatrix().data;
        Arrays.stream(study.rows.get(0)).forEach(row -> row[1] *= 1e6);
        BayesianFit after = PCCA.fit(study.views());

        // Rounding sends the chains down other paths, so the fits agree to Monte Carlo error: about 0.002 for a
        // loading.
        DMatrixRMaj weights = after.weights("a").toMatrix();
        CommonOps_DDRM.scaleRow(1e-6, weights, 1);
        assertThat(weights.data).containsExactly(before.weights("a").toMatrix().data, within(0.015));
        assertThat(after.noiseVariances("a").get(1, 0) / 1e12)
                .isCloseTo(before.noiseVariances("a").get(1, 0), withinPercentage(2));
        assertThat(after.jointScores(study.views()).toMatrix().data).containsExactly(scores, within(0.03));
        assertThat(after.logLikelihood(study.views())).isCloseTo(logLikelihood - Math.log(1e6), within(0.02));
    }

    @Test
    void fullNoiseGivesIntervalsAroundTheClassicalCorrelations() {
        Views views = new PlantedStudy(4, 1000, 2, 4, 3).views();
        double[] classical = Cca.defaults().latentDimensions(2).fit(views).score(views);
        Draws correlations =
                PCCA.noise(ProbabilisticCca.NoiseCovariance.FULL).fit(views).canonicalCorrelations("b", "a");
        for (int pair = 0; pair < 2; pair++) {
            assertThat(classical[pair])
                    .isBetween(
                            correlations.quantile(0.05).get(pair),
                            correlations.quantile(0.95).get(pair));
            // The large-sample sd of a correlation.
            assertThat(correlations.sd().get(pair))
                    .isCloseTo((1 - classical[pair] * classical[pair]) / Math.sqrt(1000), withinPercentage(20));
        }
    }

    @Test
    void fitsMissingCellsAndConstantFeatures() {
        PlantedStudy study = new PlantedStudy(5, 300, 1, 4, 3);
        for (int i = 0; i < 300; i++) {
            study.rows.get(0)[i][3] = 7;
            study.rows.get(0)[i][0] += 100;
            study.rows.get(0)[i][1] = i % 50 == 0 ? Double.NaN : study.rows.get(0)[i][1];
            if (i % 3 == 0) {
                Arrays.fill(study.rows.get(1)[i], Double.NaN);
            }
        }
        BayesianFit fit = ProbabilisticCca.defaults().fit(study.views());
        assertThat(fit.weights("a").get(3, 0)).isZero();
        assertThat(fit.warnings()).singleElement().asString().contains("constant");
        assertThat(fit.posterior().mean("mu_a").get(0)).isCloseTo(100, within(0.4));
        for (int j = 0; j < 3; j++) {
            assertThat(Math.abs(fit.weights("b").get(j, 0)))
                    .isCloseTo(Math.abs(study.loadings.get(1).get(j, 0)), within(0.25));
        }
    }

    @Test
    void theLikelihoodOfOneParameterSetIsTheDenseNormalDensity() {
        DMatrixRMaj w = new DMatrixRMaj(new double[][] {{1, 0.5}, {-0.3, 2}, {0.7, 0.1}});
        DMatrixRMaj noise = new DMatrixRMaj(new double[][] {{1, 0.2, 0.3}, {0.2, 2, -0.4}, {0.3, -0.4, 1.5}});
        FactorModel model = new FactorModel(
                List.of(new ViewParameters(CellLikelihood.GAUSSIAN, w, new double[] {1, 2, 3}, noise, null)));
        MissingnessPatterns.Batch row = new MissingnessPatterns.Batch(
                new int[1],
                List.of(new MissingnessPatterns.Cells(
                        0, new int[] {0, 2}, new DMatrixRMaj(new double[][] {{0.5, 4}}), null)));
        double[][] observedBlock = {{2.25, 1.05}, {1.05, 2}};
        double dense = new org.apache.commons.math3.distribution.MultivariateNormalDistribution(
                        new double[] {1, 3}, observedBlock)
                .density(new double[] {0.5, 4});
        assertThat(model.given(row).logDensities()[0]).isCloseTo(Math.log(dense), within(1e-12));
    }

    @Test
    void oneViewIsRefused() {
        assertThatThrownBy(() -> PCCA.fit(new PlantedStudy(6, 20, 1, 3).views()))
                .hasMessageContaining("at least 2 views");
    }
}
