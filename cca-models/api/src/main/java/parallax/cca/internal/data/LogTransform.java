package parallax.cca.internal.data;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.LazyMatrix;

/**
 * Takes each cell x to log(x + pseudocount). It looks at one row at a time, so it learns nothing from the training rows.
 *
 * @param isCentred whether each row's mean is then subtracted, which gives the centred log-ratio (Aitchison 1982)
 */
public record LogTransform(boolean isCentred, double pseudocount) {
    /** Names a cell in a message. */
    @FunctionalInterface
    public interface CellDescriber {
        String describe(int row, int column);
    }

    public static LogTransform restore(ModelState state) {
        return new LogTransform(state.flag("centred"), state.number("pseudocount"));
    }

    public ModelState.Builder toState() {
        return ModelState.builder().flag("centred", isCentred).number("pseudocount", pseudocount);
    }

    /** Returns the transformed cells. Sparse ones stay sparse under log(x + 1). */
    public LazyMatrix apply(LazyMatrix cells, CellDescriber describer) {
        if (cells instanceof SparseRows sparse && !isCentred && pseudocount == 1) {
            for (int row = 0; row < sparse.rows(); row++) {
                for (int entry = sparse.getRowStart(row); entry < sparse.getRowStart(row + 1); entry++) {
                    requireLoggable(sparse.getValue(entry), row, sparse.getColumn(entry), describer);
                }
            }
            return sparse.mapEntries(this::computeLog);
        }
        Heap.require(
                (double) cells.rows() * cells.columns(),
                "The logarithms of a view",
                "Use fewer samples or features. A sparse view stays sparse in `logViews` with a `pseudocount` of 1.");
        DMatrixRMaj values = cells.toMatrix();
        int width = values.numCols;
        for (int row = 0; row < values.numRows; row++) {
            requireLoggable(values, row, describer);
        }
        Parallel.split(values.numRows, values.getNumElements(), (from, to) -> {
            for (int start = from * width; start < to * width; start += width) {
                for (int cell = start; cell < start + width; cell++) {
                    values.data[cell] = computeLog(values.data[cell]);
                }
                double mean = isCentred ? Vectors.sum(values.data, start, start + width) / width : 0;
                for (int cell = start; cell < start + width; cell++) {
                    values.data[cell] -= mean;
                }
            }
        });
        return LazyMatrix.of(values);
    }

    /** Takes quantiles to the data's units, in place. Log-ratios stay as they are, since a row's total is not modelled. */
    public void invertQuantiles(DMatrixRMaj quantiles) {
        if (!isCentred) {
            Arrays.setAll(quantiles.data, cell -> Math.exp(quantiles.data[cell]) - pseudocount);
        }
    }

    /** Does the same for the moments of normal logarithms, which become those of a log-normal. */
    public void invertMoments(DMatrixRMaj means, DMatrixRMaj sds) {
        for (int cell = 0; !isCentred && cell < means.getNumElements(); cell++) {
            double variance = sds.data[cell] * sds.data[cell];
            double mean = Math.exp(means.data[cell] + variance / 2);
            means.data[cell] = mean - pseudocount;
            sds.data[cell] = mean * Math.sqrt(Math.expm1(variance));
        }
    }

    private double computeLog(double value) {
        return Math.log(value + pseudocount);
    }

    private void requireLoggable(DMatrixRMaj values, int row, CellDescriber describer) {
        int missingCount = 0;
        int lastMissing = 0;
        for (int column = 0; column < values.numCols; column++) {
            double value = values.unsafe_get(row, column);
            requireLoggable(value, row, column, describer);
            if (Double.isNaN(value)) {
                missingCount++;
                lastMissing = column;
            }
        }
        if (isCentred && missingCount > 0 && missingCount < values.numCols) {
            throw new BadInputException(describer.describe(row, lastMissing)
                    + " is missing, and the centred log-ratio of `clrViews` needs a sample's whole row."
                    + " Fill it, mark all of that row as missing, or use `logViews`.");
        }
    }

    private void requireLoggable(double value, int row, int column, CellDescriber describer) {
        if (value < 0) {
            throw new BadInputException(describer.describe(row, column) + " is " + value
                    + ", and a negative value has no logarithm. If the view is on a log scale already, leave it out of "
                    + (isCentred ? "`clrViews`." : "`logViews`."));
        }
        if (value + pseudocount == 0) {
            throw new BadInputException(
                    describer.describe(row, column)
                            + " is 0, which has no logarithm. Fit with a `pseudocount`, such as 1 for counts. If it is not a true zero, correct it or mark it as missing.");
        }
    }
}
