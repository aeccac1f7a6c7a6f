package parallax.numerics.internal.statistics;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.PivotedCholesky;
import parallax.numerics.internal.linalg.Qr;
import parallax.numerics.internal.linalg.Triangular;

/**
 * A few rows with the Gram matrix of many, on which any sum of squares of linear functions of a row has the same value.
 *
 * @param rows the transpose of a pivoted Cholesky factor, with a row for each unit of rank
 * @param pivots the columns that, in this order, form an upper triangle
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record PseudoRows(DMatrixRMaj rows, int[] pivots) {
    /** A squared pivot this small, against its column, has lost half its digits to forming the scatter. */
    private static final double MIN_ACCURATE_PIVOT = 1e-8;

    /** Fewer rows are determined by their moments up to permutation, so no check could reject a non-Gaussian model. */
    private static final int MIN_ROW_COUNT = 4;

    /** Pseudo-rows whose Gram matrix is {@code gram}, up to the {@code tolerance} of {@link PivotedCholesky#of}. */
    public static PseudoRows ofGram(DMatrixRMaj gram, double tolerance) {
        PivotedCholesky cholesky = PivotedCholesky.of(gram, tolerance);
        return new PseudoRows(CommonOps_DDRM.transpose(cholesky.root(), null), cholesky.pivots());
    }

    /**
     * One row more than {@code data} has columns, with its Gram matrix: pseudo-rows of the scatter, and a last one that carries the mean,
     * so that neither a large mean nor nearly dependent columns cost digits. It may overwrite {@code data}.
     */
    public static DMatrixRMaj compress(DMatrixRMaj data) {
        CentredRows centred = CentredRows.of(data).recentred();
        double[] mean = centred.centre();
        DMatrixRMaj scatter = Products.gram(centred);
        DMatrixRMaj rows = ofGram(scatter, MIN_ACCURATE_PIVOT).rows;
        if (rows.numRows
                < Arrays.stream(Matrices.diagonal(scatter))
                        .filter(square -> square > 0)
                        .count()) {
            Arrays.setAll(data.data, cell -> data.data[cell] - mean[cell % mean.length]);
            rows = Qr.upper(data);
        }
        DMatrixRMaj result = new DMatrixRMaj(mean.length + 1, mean.length);
        CommonOps_DDRM.insert(rows, result, 0, 0);
        Vectors.addScaled(Math.sqrt(data.numRows), mean, 0, result.data, mean.length * mean.length, mean.length);
        return result;
    }

    /** Rows with this {@code mean}, and with the Gram matrix of {@code rows} as their scatter, if together they count {@code count} times. */
    public static DMatrixRMaj addMean(DMatrixRMaj rows, double count, double[] mean) {
        int rowCount = Math.max(MIN_ROW_COUNT, rows.numRows + 1);
        // A reflection turns the last axis into the constant one, which leaves the others summing to zero.
        double scale = Math.sqrt(rowCount / count);
        double[] sums = CommonOps_DDRM.sumCols(rows, null).data;
        DMatrixRMaj result = new DMatrixRMaj(rowCount, mean.length);
        for (int j = 0; j < mean.length; j++) {
            for (int i = 0; i < rowCount - 1; i++) {
                double entry = i < rows.numRows ? rows.unsafe_get(i, j) : 0;
                result.unsafe_set(i, j, mean[j] + scale * (entry - sums[j] / (rowCount - Math.sqrt(rowCount))));
            }
            result.unsafe_set(rowCount - 1, j, mean[j] + scale * sums[j] / Math.sqrt(rowCount));
        }
        return result;
    }

    /** The coefficients B with {@code rows} B = {@code values}, which extend a linear function of the pseudo-rows to any row. */
    public DMatrixRMaj solve(DMatrixRMaj values) {
        DMatrixRMaj coefficients = Matrices.rows(values, 0, pivots.length);
        Triangular.solveLowerTransposed(CommonOps_DDRM.transpose(Matrices.columns(rows, pivots), null), coefficients);
        return Matrices.scatteredRows(coefficients, pivots, rows.numCols);
    }
}
