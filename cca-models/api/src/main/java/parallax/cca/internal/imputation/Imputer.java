package parallax.cca.internal.imputation;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.CombinationSampler;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.internal.data.Association;
import parallax.cca.internal.data.ColumnSummary;
import parallax.cca.internal.data.Deferred;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * Fills each missing cell with its conditional mean given the rest of its row, under a factor model of the training view.
 * It sees no other view, so it cannot create a correlation between views. A linear score of a filled row is the expected
 * score of the complete row. All values are in the data's units.
 */
public final class Imputer {
    /** More rows would hardly improve the loadings. */
    private static final int MAX_TRAINING_ROWS = 4000;
    /** The rows whose precision matrices are in memory at once. */
    private static final int BLOCK_ROWS = 4096;

    private final Deferred<FactorModel> model;
    /** The variance of each training feature that its filled values lack. */
    private final double[] lostVariances;

    private Imputer(Deferred<FactorModel> model, double[] lostVariances) {
        this.model = model;
        this.lostVariances = lostVariances;
    }

    /** Returns an imputer that learns on first use, from rows that stand for {@code count} samples. */
    public static Imputer of(LazyMatrix cells, ColumnSummary summary, double count) {
        return new Imputer(new Deferred<>(() -> learn(cells, summary, count)), new double[cells.columns()]);
    }

    public static Imputer restore(ModelState state, int featureCount) {
        FactorModel model = FactorModel.restore(state, featureCount);
        return new Imputer(new Deferred<>(() -> model), state.vector("lost_variances", featureCount));
    }

    public ModelState toState() {
        return model.get()
                .save(ModelState.builder())
                .vector("lost_variances", lostVariances)
                .build();
    }

    /** Returns this imputer with the summaries of its training view before and after {@link #fill}. */
    public Imputer withSummaries(ColumnSummary observed, ColumnSummary filled) {
        double[] lost = new double[lostVariances.length];
        Arrays.setAll(lost, j -> Math.max(0, observed.computeVariance(j) - filled.computeVariance(j)));
        return new Imputer(model, lost);
    }

    public int getRank() {
        return model.get().rank();
    }

    /** Returns a copy of the cells without missing values. */
    public DMatrixRMaj fill(LazyMatrix cells) {
        DMatrixRMaj filled = cells.toMatrix();
        FactorModel learnt = model.get();
        conditionIncompleteRows(filled, (row, mean, covariance) -> {
            for (int j = 0; j < filled.numCols; j++) {
                if (Double.isNaN(filled.unsafe_get(row, j))) {
                    filled.unsafe_set(row, j, learnt.computeMean(j, mean));
                }
            }
        });
        return filled;
    }

    /** Widens {@code sds} that come from filled training rows, and are in units of {@code scales}, by the variance that those rows lack. */
    public void addLostVariances(DMatrixRMaj sds, double[] scales) {
        for (int cell = 0; cell < sds.getNumElements(); cell++) {
            int j = cell % sds.numCols;
            if (lostVariances[j] > 0) {
                sds.data[cell] = Math.hypot(sds.data[cell], Math.sqrt(lostVariances[j]) / scales[j]);
            }
        }
    }

    /**
     * Replaces the forecast of each missing cell by its conditional distribution, where that has the smaller sd. The
     * forecasts are on the scale (x - offsets) / scales.
     */
    public void refineForecasts(
            LazyMatrix cells, double[] offsets, double[] scales, DMatrixRMaj means, DMatrixRMaj sds) {
        DMatrixRMaj values = cells.toMatrix();
        FactorModel learnt = model.get();
        conditionIncompleteRows(values, (row, mean, covariance) -> {
            int[] missing = IntStream.range(0, values.numCols)
                    .filter(j -> Double.isNaN(values.unsafe_get(row, j)))
                    .toArray();
            for (int index = 0; missing.length < values.numCols && index < missing.length; index++) {
                int j = missing[index];
                double sd = Math.sqrt(learnt.computeVariance(j, covariance)) / scales[j];
                if (sd < sds.get(row, j)) {
                    sds.set(row, j, sd);
                    means.set(row, j, (learnt.computeMean(j, mean) - offsets[j]) / scales[j]);
                }
            }
        });
    }

    private void conditionIncompleteRows(DMatrixRMaj values, FactorModel.PosteriorConsumer consumer) {
        int width = values.numCols;
        int[] incomplete = IntStream.range(0, values.numRows)
                .filter(row -> Double.isNaN(Vectors.sum(values.data, row * width, (row + 1) * width)))
                .toArray();
        for (int from = 0; from < incomplete.length; from += BLOCK_ROWS) {
            int[] block = Arrays.copyOfRange(incomplete, from, Math.min(incomplete.length, from + BLOCK_ROWS));
            model.get()
                    .conditionOn(
                            CentredRows.of(values).select(block),
                            new DMatrixRMaj(getRank(), getRank()),
                            (index, mean, covariance) -> consumer.accept(block[index], mean, covariance));
        }
    }

    /** Also gives every row the same noise variance, since unequal ones would pass for factors. */
    private static CentredRows fillWithZeros(LazyMatrix centred) {
        double[] zeros = new double[centred.columns()];
        double[] counts =
                CentredRows.of(Association.observed(centred, zeros, true)).times(Vectors.filled(zeros.length, 1));
        return CentredRows.of(Association.observed(centred, zeros, false))
                .weighted(Arrays.stream(counts)
                        .map(count -> 1 / Math.max(1, count))
                        .toArray());
    }

    private static FactorModel learn(LazyMatrix cells, ColumnSummary summary, double count) {
        int p = cells.columns();
        double[] sds = new double[p];
        Arrays.setAll(sds, j -> Math.sqrt(summary.scatters()[j] / Math.max(1, summary.counts()[j])));
        boolean isSampled = cells.rows() > MAX_TRAINING_ROWS;
        CentredRows standardized = CentredRows.of(
                        cells,
                        summary.means(),
                        Arrays.stream(sds).map(sd -> sd > 0 ? 1 / sd : 0).toArray())
                .select(
                        isSampled
                                ? new CombinationSampler(RandomStreams.of(0), cells.rows(), MAX_TRAINING_ROWS).sample()
                                : Matrices.indices(cells.rows()));
        double[] observedShares =
                Vectors.scale(1.0 / cells.rows(), summary.counts().clone());
        boolean isComplete = Arrays.stream(summary.counts()).allMatch(observed -> observed == cells.rows());
        FactorModel estimate = SpectralEstimate.compute(
                isComplete ? standardized : fillWithZeros(standardized),
                observedShares,
                isSampled ? MAX_TRAINING_ROWS : count);
        if (!isComplete) {
            Heap.require(
                    (double) cells.rows() * p * 2 + 3.0 * p * Packed.getLength(estimate.rank() + 1),
                    "Filling the missing cells",
                    "Keep fewer features with `topFeatures`.");
            estimate = FactorEm.fit(standardized, estimate);
        }
        return estimate.rescale(summary.means(), sds);
    }
}
