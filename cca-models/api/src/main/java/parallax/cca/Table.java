package parallax.cca;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;

/** An immutable matrix with labelled rows and columns. NaN is a missing cell. */
public final class Table {
    private static final int SHOWN_ROWS = 10;
    private static final int SHOWN_COLUMNS = 6;

    private final String rowHeader;
    private final List<String> rowLabels;
    private final List<String> columnLabels;
    private final DMatrixRMaj values;

    private Table(String rowHeader, List<String> rowLabels, List<String> columnLabels, DMatrixRMaj values) {
        if (rowLabels.size() != values.numRows || columnLabels.size() != values.numCols) {
            throw new BadInputException("A " + values.numRows + " x " + values.numCols + " table cannot take "
                    + rowLabels.size() + " row labels and " + columnLabels.size() + " column labels.");
        }
        this.rowHeader = rowHeader;
        this.rowLabels = Labels.copyOf(rowLabels);
        this.columnLabels = Labels.copyOf(columnLabels);
        this.values = values;
    }

    /** Returns a table of a copy of the values; {@code rowHeader}, such as "id", says what the rows are. */
    public static Table of(String rowHeader, List<String> rowLabels, List<String> columnLabels, DMatrixRMaj values) {
        return new Table(rowHeader, rowLabels, columnLabels, values.copy());
    }

    /** Returns a table whose columns are named component_1, component_2 and so on. */
    public static Table ofComponents(String rowHeader, List<String> rowLabels, DMatrixRMaj values) {
        return of(rowHeader, rowLabels, new Labels("component_", values.numCols), values);
    }

    /** Returns a table of one column. */
    public static Table ofColumn(String rowHeader, List<String> rowLabels, String columnLabel, double[] values) {
        return of(rowHeader, rowLabels, List.of(columnLabel), DMatrixRMaj.wrap(values.length, 1, values));
    }

    /** Returns what the rows are, such as "id" or "feature". */
    public String rowHeader() {
        return rowHeader;
    }

    /** Returns the label of each row. */
    public List<String> rowLabels() {
        return rowLabels;
    }

    /** Returns the label of each column. */
    public List<String> columnLabels() {
        return columnLabels;
    }

    /** Returns one cell, counting from zero. */
    public double get(int row, int column) {
        return values.get(row, column);
    }

    /** Returns a copy of the row with this label. */
    public double[] row(String label) {
        int row = rowLabels.indexOf(label);
        if (row < 0) {
            throw new BadInputException(
                    "There is no " + rowHeader + " \"" + label + "\" among " + Labels.sample(rowLabels) + ".");
        }
        return Matrices.rows(values, row, 1).data;
    }

    /** Returns a copy of one column, counting from zero. */
    public double[] column(int column) {
        return Matrices.column(values, Objects.checkIndex(column, values.numCols));
    }

    /** Returns a copy of the cells. */
    public DMatrixRMaj toMatrix() {
        return values.copy();
    }

    /** Returns the top left corner, in aligned columns. */
    @Override
    public String toString() {
        int columns = Math.min(values.numCols, SHOWN_COLUMNS);
        StringBuilder text = new StringBuilder(String.format("%-16s", rowHeader));
        for (int j = 0; j < columns; j++) {
            text.append(String.format(" %13s", columnLabels.get(j)));
        }
        for (int i = 0; i < Math.min(values.numRows, SHOWN_ROWS); i++) {
            text.append(String.format("%n%-16s", rowLabels.get(i)));
            for (int j = 0; j < columns; j++) {
                text.append(String.format(Locale.ROOT, " %13.6g", get(i, j)));
            }
        }
        return text + String.format("%n(%s x %s)", values.numRows, values.numCols);
    }
}
