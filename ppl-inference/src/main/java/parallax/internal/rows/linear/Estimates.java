package parallax.internal.rows.linear;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.internal.rows.linear.ScoreParameters.RowPrior;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * All that a fit needs of its posterior to score, predict and impute, as plain numbers on the fitted scale.
 *
 * @param mean the posterior mean of the aligned parameters, for the factors that are reported
 * @param draws evenly spaced draws, for what a mean of W would understate; or the mean with the factors that are not reported; or none
 * @param varianceExplained each factor's share of each view's variance, with a row for each view
 */
public record Estimates(FactorModel mean, List<FactorModel> draws, DMatrixRMaj varianceExplained) {
    /**
     * The moments of the scores, with a row for each row of data.
     *
     * @param logDensities those under the {@link #mean}, which are the predictive ones if there are no {@link #draws}
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record ScoreMoments(DMatrixRMaj means, DMatrixRMaj sds, double[] logDensities) {}

    /** Computes the shares of variance, given the sd of each factor's scores. */
    public static Estimates of(FactorModel mean, List<FactorModel> draws, double[] scoreSds) {
        List<FactorModel> models = draws.isEmpty() ? List.of(mean) : draws;
        int k = mean.factors();
        DMatrixRMaj shares = new DMatrixRMaj(mean.views().size(), k);
        for (FactorModel model : models) {
            for (int view = 0; view < shares.numRows; view++) {
                double[] own = model.views().get(view).varianceExplained(scoreSds);
                Vectors.addScaled(1.0 / models.size(), own, 0, shares.data, view * k, k);
            }
        }
        return new Estimates(mean, List.copyOf(draws), shares);
    }

    /** Reports only the listed factors. Predictions and likelihoods still use all, since no result of theirs is by factor. */
    public Estimates keeping(int[] factors, double[] signs) {
        int[] nonZero = mean.findNonZeroFactors();
        boolean hidesAny =
                Arrays.stream(nonZero).anyMatch(factor -> Arrays.stream(factors).noneMatch(kept -> kept == factor));
        return new Estimates(
                mean.keeping(factors, signs),
                draws.isEmpty() && hidesAny ? List.of(mean.keeping(nonZero, Vectors.filled(nonZero.length, 1))) : draws,
                Matrices.columns(varianceExplained, factors));
    }

    private List<FactorModel> listModels() {
        return (draws.isEmpty() ? List.of(mean) : draws)
                .stream().map(FactorModel::appendRowEffects).toList();
    }

    /** The mean and sd of each row's factors. */
    public ScoreMoments scores(MissingnessPatterns data) {
        int k = mean.factors();
        ScoreMoments scores = new ScoreMoments(
                new DMatrixRMaj(data.rows(), k), new DMatrixRMaj(data.rows(), k), new double[data.rows()]);
        FactorModel model = mean.appendRowEffects();
        RowVariation variation = mean.variation();
        double offset = mean.hasHalfNormalScores() ? HalfNormalPrior.OFFSET : 0;
        data.forEach(batch -> {
            FactorModel.Conditional standardized =
                    model.standardize(batch.stratum()).given(batch);
            RowPrior prior = variation == null
                    ? new RowPrior(new double[k], Vectors.filled(k, 1))
                    : variation.scores().computePrior(batch.stratum());
            for (int i = 0; i < batch.rows().length; i++) {
                scores.logDensities[batch.rows()[i]] = standardized.logDensities()[i];
                for (int j = 0; j < k; j++) {
                    scores.means.set(
                            batch.rows()[i],
                            j,
                            prior.means()[j]
                                    + prior.sds()[j]
                                            * (offset + standardized.means().get(i, j)));
                    scores.sds.set(
                            batch.rows()[i],
                            j,
                            prior.sds()[j] * Math.sqrt(standardized.covariance().get(j, j)));
                }
            }
        });
        return scores;
    }

    /** Each row's log predictive density: the log of its mean density over the models. */
    public double[] logDensities(MissingnessPatterns data) {

        double[] all = new double[data.rows()];
        List<FactorModel> models = listModels();
        data.forEach(batch -> {
            double[] logSum = Vectors.filled(batch.rows().length, Double.NEGATIVE_INFINITY);
            for (FactorModel model : models) {
                double[] logs = model.standardize(batch.stratum()).given(batch).logDensities();
                Arrays.setAll(
                        logSum,
                        i -> Math.max(logSum[i], logs[i]) + Math.log1p(Math.exp(-Math.abs(logSum[i] - logs[i]))));
            }
            double offset = Math.log(models.size());

            for (int i = 0; i < logSum.length; i++) {
                all[batch.rows()[i]] = logSum[i] - offset;
            }
        });
        return all;
    }

    /** Writes the predictive mean and sd of each cell of a view that {@code data} lacks. */
    public void forecast(
            MissingnessPatterns data,
            int view,
            ConfoundEffects.@Nullable Offsets offsets,
            DMatrixRMaj means,
            DMatrixRMaj sds) {
        BitSet varying = mean.views().get(view).varying();
        List<FactorModel> models = listModels();

        data.forEach(batch -> {
            PredictiveMoments moments = new PredictiveMoments(batch, view, varying, offsets);
            models.forEach(model -> moments.add(model.standardize(batch.stratum())));
            moments.store(means, sds);
        });
    }
}
