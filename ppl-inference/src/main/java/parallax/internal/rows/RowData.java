package parallax.internal.rows;

import java.util.List;
import java.util.function.IntFunction;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * New rows of some of a model's tables.
 *
 * @param cells the tables that the rows have, in the model's order
 */
public record RowData(int rowCount, List<Cells> cells, SideInputs inputs) {
    /** What is known of the rows beside their cells. It is asked only for what is needed. */
    @FunctionalInterface
    public interface SideInputs {
        /** Returns one input of the table at index {@code table}, with a row for each of these rows. */
        DMatrixRMaj read(RowTemplate.Input kind, int table);
    }

    /**
     * One table, with NaN in its missing cells.
     *
     * @param table its index in the model
     */
    public record Cells(int table, CentredRows values, boolean isComplete) {}

    /** Gives the covariates of a table by its index. */
    public IntFunction<DMatrixRMaj> covariates() {
        return table -> inputs.read(RowTemplate.Input.COVARIATES, table);
    }

    /** Puts zeros in the missing cells, and returns the mask: 1 for each cell that is present. */
    public static double[] maskMissingCells(double[] cells) {
        double[] mask = new double[cells.length];
        for (int cell = 0; cell < cells.length; cell++) {
            boolean isMissing = Double.isNaN(cells[cell]);
            cells[cell] = isMissing ? 0 : cells[cell];
            mask[cell] = isMissing ? 0 : 1;
        }
        return mask;
    }
}
