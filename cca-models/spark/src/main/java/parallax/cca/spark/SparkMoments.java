package parallax.cca.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.ViewLayout;
import parallax.cca.ViewMoments;
import parallax.numerics.Moments;
import parallax.numerics.MomentsAccumulator;

/** The one pass over a data set. Its result serves any number of fits on the driver, and models of your own. */
public final class SparkMoments {
    private static final int TREE_DEPTH = 2;
    private static final int BLOCK_CELLS = 1 << 19;

    private SparkMoments() {}

    /** Returns the moments of these vector columns, each of which becomes the view of that name. */
    public static ViewMoments of(Dataset<?> data, String... columns) {
        return of(data, layouts(data, columns));
    }

    /** Reads at most the first row, and only if a column does not declare its length. */
    static List<ViewLayout> layouts(Dataset<?> data, String... columns) {
        ColumnResolver resolver = ColumnResolver.of(data);
        List<StructField> fields = resolver.resolveViews(List.of(columns));
        int[] widths = fields.stream().mapToInt(VectorColumns::declaredWidth).toArray();
        if (Arrays.stream(widths).anyMatch(width -> width < 0)) {
            Row first = select(data, columns).takeAsList(1).stream().findFirst().orElseThrow(SparkMoments::empty);
            Arrays.setAll(
                    widths,
                    i -> widths[i] < 0
                            ? VectorColumns.vector(first, i, columns[i]).size()
                            : widths[i]);
        }
        List<ViewLayout> layouts = new ArrayList<>();
        for (int i = 0; i < columns.length; i++) {
            if (widths[i] == 0) {
                throw new BadInputException(
                        "Column \"" + columns[i] + "\" holds vectors of length 0. Leave the view out.");
            }
            layouts.add(new ViewLayout(
                    resolver.removeQuoting(columns[i]), widths[i], VectorColumns.declaredNames(fields.get(i))));
        }
        return layouts;
    }

    static ViewMoments of(Dataset<?> data, List<ViewLayout> layouts) {
        ViewMoments.requireRoom(layouts);
        String[] columns = layouts.stream().map(ViewLayout::name).toArray(String[]::new);
        int[] widths = layouts.stream().mapToInt(ViewLayout::width).toArray();
        JavaRDD<double[]> parts = select(data, columns)
                .queryExecution()
                .toRdd()
                .toJavaRDD()
                .mapPartitions(rows -> ofPartition(rows, columns, widths));
        double[] sum;
        try {
            // The last merge runs on an executor too, so that the driver receives one matrix.
            sum = parts.treeAggregate(new double[0], SparkMoments::merged, SparkMoments::merged, TREE_DEPTH, true);
        } catch (Exception failure) { // Scala throws SparkException undeclared.
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof BadInputException) {
                    throw new BadInputException(String.valueOf(cause.getMessage()), failure);
                }
            }
            throw failure;
        }
        if (sum.length == 0) {
            throw empty();
        }
        return ViewMoments.of(layouts, Moments.fromArray(sum));
    }

    private static Dataset<Row> select(Dataset<?> data, String[] columns) {
        return data.select(ColumnResolver.of(data).resolveViews(List.of(columns)).stream()
                .map(ColumnResolver::toColumn)
                .toArray(Column[]::new));
    }

    private static Iterator<double[]> ofPartition(Iterator<InternalRow> rows, String[] columns, int[] widths) {
        if (!rows.hasNext()) {
            return Collections.emptyIterator();
        }
        ViewMoments.requireRoom(IntStream.range(0, columns.length)
                .mapToObj(i -> new ViewLayout(columns[i], widths[i], null))
                .toList());
        int width = Arrays.stream(widths).sum();
        double[] cells = new double[Math.max(ViewMoments.blockRows(width), BLOCK_CELLS / width) * width];
        MomentsAccumulator sum = new MomentsAccumulator(width);
        while (rows.hasNext()) {
            int filled = 0;
            while (filled < cells.length && rows.hasNext()) {
                InternalRow row = rows.next();
                for (int i = 0; i < columns.length; filled += widths[i++]) {
                    VectorColumns.copyStored(row, i, columns[i], widths[i], cells, filled);
                }
            }
            Moments block = Moments.of(DMatrixRMaj.wrap(filled / width, width, cells));
            requireFinite(block, columns, widths);
            sum.add(block);
        }
        return List.of(sum.moments().toArray()).iterator();
    }

    private static void requireFinite(Moments block, String[] columns, int[] widths) {
        double[] scatters = block.scatterDiagonal();
        for (int i = 0, at = 0; i < columns.length; i++) {
            for (int j = 0; j < widths[i]; j++, at++) {
                if (!Double.isFinite(scatters[at])) {
                    throw new BadInputException("Column \"" + columns[i] + "\" holds a value at index " + j
                            + " that is NaN, infinite or too large to square. Drop or fill such rows first.");
                }
            }
        }
    }

    private static double[] merged(double[] a, double[] b) {
        if (a.length == 0 || b.length == 0) {
            return a.length == 0 ? b : a;
        }
        return Moments.fromArray(a).merge(Moments.fromArray(b)).toArray();
    }

    private static BadInputException empty() {
        return new BadInputException("The data set has no rows. Check its source and its filters.");
    }
}
