package parallax.internal.rows;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.internal.local.LocalEstimate;
import parallax.internal.rows.RowQuery.Kind;
import parallax.model.Site;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;

/**
 * New rows of any model. For each kept draw of the parameters, {@link LocalPosterior} integrates each row's latents out. Scores are
 * those at the parameters' mean, if their draws are aligned.
 */
public final class IntegratedInference implements RowInference {
    /** The draws of each row's latents from which intervals are estimated, and moments that have no closed form. */
    private static final int REPLICATE_RUNS = 200;

    private static final int REPLICATE_COUNT = REPLICATE_RUNS * RowQuery.REPLICATES_PER_RUN;

    /** Each run has other importance points. */
    private static final int RUNS_AT_MEAN = 4;

    /** Takes the replicates of one cell. */
    @FunctionalInterface
    private interface ReplicateVisitor {
        void visit(int row, int column, double[] replicates);
    }

    private final RowBatches batches;
    private final ParameterDraws parameters;
    private final List<int[]> columns;
    private final DMatrixRMaj selection;

    /**
     * @param columns for each table, the indices of the modelled features among the data's
     * @param selection takes the model's scores to those that are reported
     */
    public IntegratedInference(RowModel model, ParameterDraws parameters, List<int[]> columns, DMatrixRMaj selection) {
        batches = new RowBatches(model, columns);
        this.parameters = parameters;
        this.columns = columns;
        this.selection = selection;
    }

    /** The site that observes a table. */
    public Site.Observed getSite(int table) {
        return batches.template().tables().get(table).site();
    }

    @Override
    public DMatrixRMaj computeScores(RowData data) {
        DMatrixRMaj scores = new DMatrixRMaj(data.rowCount(), selection.numRows);
        batches.forEach(new RowQuery(Kind.SCORES, RowQuery.NO_TABLE), data, (batch, first, end) -> {
            DMatrixRMaj own = parameters.rotations().isEmpty()
                    ? batch.run(parameters.mean(), 0).get(0)
                    : averageRotatedScores(batch);
            System.arraycopy(own.data, 0, scores.data, first * scores.numCols, (end - first) * scores.numCols);
        });
        for (int cell = 0; cell < scores.getNumElements(); cell++) {
            requireNumber(scores.data[cell], cell / scores.numCols);
        }
        return CommonOps_DDRM.mult(scores, selection, null);
    }

    private DMatrixRMaj averageRotatedScores(RowProgram.Batch batch) {
        int k = selection.numRows;
        int drawCount = parameters.draws().size();
        DMatrixRMaj mean = null;
        for (int draw = 0; draw < drawCount; draw++) {
            DMatrixRMaj scores = batch.run(parameters.draws().get(draw), 0).get(0);
            mean = mean == null ? scores.createLike() : mean;
            CommonOps_DDRM.multAdd(
                    1.0 / drawCount,
                    scores,
                    DMatrixRMaj.wrap(k, k, parameters.rotations().get(draw)),
                    mean);
        }
        return Objects.requireNonNull(mean);
    }

    /** The indices of the rows whose latents are too far from normal for importance sampling. */
    public int[] findUnreliableRows(RowData data) {
        List<double[]> draws = parameters.draws();
        int stride = LocalEstimate.chooseStride(draws.size());
        int checkedCount = (draws.size() + stride - 1) / stride;
        double[] failureRates = new double[data.rowCount()];
        batches.forEach(new RowQuery(Kind.SCORES, RowQuery.NO_TABLE), data, (batch, first, end) -> {
            for (int draw = 0; draw < draws.size(); draw += stride) {
                double[] failures = batch.run(draws.get(draw), 0).get(1).data;
                Vectors.addScaled(1.0 / checkedCount, failures, 0, failureRates, first, end - first);
            }
        });
        return LocalEstimate.findUnreliableRows(failureRates);
    }

    @Override
    public double[] computeLogDensities(RowData data) {
        double[] logDensities = new double[data.rowCount()];
        List<double[]> draws = parameters.hasDensityAtMean()
                ? Collections.nCopies(RUNS_AT_MEAN, parameters.mean())
                : parameters.draws();
        batches.forEach(new RowQuery(Kind.LOG_DENSITY, RowQuery.NO_TABLE), data, (batch, first, end) -> {
            double[][] byRow = new double[end - first][draws.size()];
            for (int draw = 0; draw < draws.size(); draw++) {
                DMatrixRMaj own = batch.run(draws.get(draw), draw + 1).get(0);
                for (int row = 0; row < byRow.length; row++) {
                    byRow[row][draw] = requireNumber(own.get(row), first + row);
                }
            }
            for (int row = 0; row < byRow.length; row++) {
                logDensities[first + row] = Vectors.logMeanExp(byRow[row]);
            }
        });
        return logDensities;
    }

    @Override
    public void forecast(RowData data, int table, DMatrixRMaj means, DMatrixRMaj sds) {
        Distribution distribution = getSite(table).distribution();
        // The known cells of a vector tell of its others, beyond what they tell of the row's latents.
        boolean hasKnownCells = !distribution.eventShape().isScalar()
                && data.cells().stream().anyMatch(cells -> cells.table() == table);
        if (hasKnownCells || distribution.meanAndVariance().isEmpty()) {
            visitReplicates(data, table, (row, column, replicates) -> {
                means.set(row, column, Statistics.mean(replicates));
                sds.set(row, column, Math.sqrt(Statistics.variance(replicates)));
            });
        } else {
            averageMoments(data, table, means, sds);
        }
        requireMissingCellsFilled(data, table, means);
    }

    private void averageMoments(RowData data, int table, DMatrixRMaj means, DMatrixRMaj sds) {
        int[] own = columns.get(table);
        List<double[]> draws = parameters.draws();
        batches.forEach(new RowQuery(Kind.MOMENTS, table), data, (batch, first, end) -> {
            List<DMatrixRMaj> sums = batch.run(draws.get(0), 1);
            for (int draw = 1; draw < draws.size(); draw++) {
                Iterator<DMatrixRMaj> moments =
                        batch.run(draws.get(draw), draw + 1).iterator();
                sums.forEach(sum -> CommonOps_DDRM.addEquals(sum, moments.next()));
            }
            sums.forEach(sum -> CommonOps_DDRM.divide(sum, draws.size()));
            for (int row = first, cell = 0; row < end; row++) {
                for (int j = 0; j < own.length; j++, cell++) {
                    double mean = sums.get(0).get(cell);
                    means.set(row, own[j], mean);
                    sds.set(
                            row,
                            own[j],
                            Math.sqrt(Math.max(0, sums.get(1).get(cell) - mean * mean)
                                    + sums.get(2).get(cell)));
                }
            }
        });
    }

    @Override
    public void computeInterval(RowData data, int table, double level, DMatrixRMaj lower, DMatrixRMaj upper) {
        // These order statistics hold a further draw with probability level.
        int outside = Math.max(0, (int) Math.round((1 - level) / 2 * (REPLICATE_COUNT + 1)) - 1);
        visitReplicates(data, table, (row, column, replicates) -> {
            Arrays.sort(replicates);
            lower.set(row, column, replicates[outside]);
            upper.set(row, column, replicates[REPLICATE_COUNT - 1 - outside]);
        });
        requireMissingCellsFilled(data, table, upper);
    }

    private void visitReplicates(RowData data, int table, ReplicateVisitor visitor) {
        int[] own = columns.get(table);
        List<double[]> draws = parameters.draws();
        Heap.require(
                2.0 * REPLICATE_COUNT * own.length * batches.chooseBatchSize(data.rowCount()),
                "Holding " + REPLICATE_COUNT + " predictive draws of each cell",
                "Take fewer rows or features at a time.");
        batches.forEach(new RowQuery(Kind.REPLICATES, table), data, (batch, first, end) -> {
            double[][] byCell = new double[(end - first) * own.length][REPLICATE_COUNT];
            int width = RowQuery.REPLICATES_PER_RUN;
            for (int run = 0; run < REPLICATE_RUNS; run++) {
                // Batches differ in their random numbers, so that the errors of different rows are independent.
                DMatrixRMaj replicates = batch.run(
                                draws.get(run * draws.size() / REPLICATE_RUNS),
                                1 + run + first % (1 << 20) * REPLICATE_RUNS)
                        .get(0);
                for (int cell = 0; cell < byCell.length; cell++) {
                    System.arraycopy(replicates.data, cell * width, byCell[cell], run * width, width);
                }
            }
            for (int cell = 0; cell < byCell.length; cell++) {
                visitor.visit(first + cell / own.length, own[cell % own.length], byCell[cell]);
            }
        });
    }

    private void requireMissingCellsFilled(RowData data, int table, DMatrixRMaj results) {
        DMatrixRMaj known = data.cells().stream()
                .filter(cells -> cells.table() == table)
                .map(cells -> cells.values().toMatrix())
                .findFirst()
                .orElse(null);
        for (int cell = 0; cell < results.getNumElements(); cell++) {
            if (known == null || Double.isNaN(known.get(cell))) {
                requireNumber(results.get(cell), cell / results.numCols);
            }
        }
    }

    private static double requireNumber(double result, int row) {
        if (Double.isNaN(result)) {
            throw new BadInputException(
                    "The model gives no result for row " + (row + 1)
                            + ": its likelihood needs a value that the row lacks,"
                            + " or is not defined at the row's values. Check the row, and whatever the model computes from the data.");
        }
        return result;
    }
}
