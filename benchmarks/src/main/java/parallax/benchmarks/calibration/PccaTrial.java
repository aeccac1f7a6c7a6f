package parallax.benchmarks.calibration;

import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.linalg.Triangular;
import parallax.posterior.Draws;

/**
 * One fit of probabilistic CCA to two views of shared factors.
 *
 * @param explainedRatio the first view's variance explained over the truth
 * @param covers whether the 90% interval of the first canonical correlation holds the truth
 */
record PccaTrial(double explainedRatio, boolean covers) {
    /** Draws 100 to 2,000 complete rows of 3 to 300 features, with one or two factors of about the noise's size. */
    static PccaTrial run(long seed) {
        UniformRandomProvider random = RandomStreams.of(seed, 2);
        int rowCount = StudyDesign.drawLogUniform(random, 100, 2000);
        List<Integer> widths = List.of(
                StudyDesign.drawLogUniform(random, 5, 30_000 / rowCount), StudyDesign.drawLogUniform(random, 3, 30));
        StudyDesign design = new StudyDesign(
                seed,
                rowCount,
                widths,
                random.nextBoolean(),
                random.nextInt(3) == 0 ? 1 + random.nextInt(8) : 0,
                0,
                OptionalInt.of(0));
        int factorCount = Collections.min(widths) < 6 ? 1 : 1 + random.nextInt(2);
        double scale = random.nextDouble(0.3, 1);
        ContinuousSampler normal = ZigguratSampler.NormalizedGaussian.of(random);
        SimulatedStudy study = SimulatedStudy.draw(
                design, Collections.nCopies(factorCount, Set.of(0, 1)), random, factor -> scale * normal.sample());

        BayesianFit fit = ProbabilisticCca.defaults()
                .latentDimensions(factorCount)
                .chains(2)
                .draws(500)
                .seed(seed)
                .fit(study.views());

        List<String> names = study.views().names();
        Draws correlations = fit.canonicalCorrelations(names.get(0), names.get(1));
        double truth = computeCanonicalCorrelation(study);
        return new PccaTrial(
                Vectors.sum(fit.varianceExplained(study.views(), names.get(0))) / computeVarianceExplained(study),
                correlations.quantile(0.05).cell(0) <= truth
                        && truth <= correlations.quantile(0.95).cell(0));
    }

    /** The mean over the first view's features, since they are standardised. */
    private static double computeVarianceExplained(SimulatedStudy study) {
        DMatrixRMaj w = study.loadings().get(0);
        return IntStream.range(0, w.numRows)
                .mapToDouble(j -> 1
                        - 1
                                / (1
                                        + Math.pow(
                                                Vectors.norm(Matrices.rows(w, j, 1).data)
                                                        / study.noiseSds()
                                                                .get(0)
                                                                .get(j),
                                                2)))
                .average()
                .orElseThrow();
    }

    /** The largest singular value of the views' cross-covariance, once each is whitened. */
    private static double computeCanonicalCorrelation(SimulatedStudy study) {
        return Svd.of(Products.timesTranspose(whitenLoadings(study, 0), whitenLoadings(study, 1)))
                .values()[0];
    }

    private static DMatrixRMaj whitenLoadings(SimulatedStudy study, int view) {
        DMatrixRMaj w = study.loadings().get(view).copy();
        DMatrixRMaj covariance = Products.timesTranspose(w, w);
        double[] sds = study.noiseSds().get(view).data;
        CommonOps_DDRM.addEquals(covariance, CommonOps_DDRM.diag(Vectors.product(sds, sds)));
        Triangular.cholesky(covariance);
        Triangular.solveLower(covariance, w);
        return w;
    }
}
