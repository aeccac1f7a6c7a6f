package parallax.internal.rows.linear;

import java.util.function.DoubleBinaryOperator;
import org.ejml.data.DMatrixRMaj;
import parallax.internal.rows.RowData;
import parallax.internal.rows.RowInference;

/** New rows of a model whose tables are all {@link LinearTable}s. It needs no graph, and so compiles nothing. */
public record ClosedFormInference(Estimates estimates, ConfoundEffects effects) implements RowInference {
    @Override
    public DMatrixRMaj computeScores(RowData data) {
        return computeScoreMoments(data).means();
    }

    public Estimates.ScoreMoments computeScoreMoments(RowData data) {
        return estimates.scores(group(data));
    }

    @Override
    public double[] computeLogDensities(RowData data) {
        return estimates.logDensities(group(data));
    }

    @Override
    public void forecast(RowData data, int table, DMatrixRMaj means, DMatrixRMaj sds) {
        estimates.forecast(group(data), table, effects.findOffsets(table, data.covariates()), means, sds);
    }

    @Override
    public void computeInterval(RowData data, int table, double level, DMatrixRMaj lower, DMatrixRMaj upper) {
        forecast(data, table, lower, upper);
        ViewParameters view = estimates.mean().views().get(table);
        view.varying().stream().forEach(feature -> {
            DoubleBinaryOperator lowerQuantile =
                    view.likelihood().createQuantileFunction((1 - level) / 2, view.getDispersion(feature));
            DoubleBinaryOperator upperQuantile =
                    view.likelihood().createQuantileFunction((1 + level) / 2, view.getDispersion(feature));
            for (int cell = feature; cell < lower.getNumElements(); cell += lower.numCols) {
                double mean = lower.data[cell];
                double sd = upper.data[cell];
                lower.data[cell] = sd == 0 ? mean : lowerQuantile.applyAsDouble(mean, sd);
                upper.data[cell] = sd == 0 ? mean : upperQuantile.applyAsDouble(mean, sd);
            }
        });
    }

    private MissingnessPatterns group(RowData data) {
        return MissingnessPatterns.of(data, estimates.mean(), effects);
    }
}
