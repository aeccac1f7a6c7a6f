package parallax.cca.internal.outcome;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;

/**
 * A model's predictions of the coded outcome, from each source: each view alone, and then all views together if there are several.
 *
 * @param bySource a row for each sample, which is NaN if the sample lacks a view of that source
 */
public record SourcePredictions(OutcomeCoding coding, List<DMatrixRMaj> bySource) {
    /** Returns the indices of the views in each source. */
    public static List<int[]> listSources(int viewCount) {
        return IntStream.range(0, viewCount == 1 ? 1 : viewCount + 1)
                .mapToObj(source -> source < viewCount ? new int[] {source} : Matrices.indices(viewCount))
                .toList();
    }

    /** Returns the rows of all {@code folds}, one under another, in one {@code coding}. */
    static SourcePredictions concatenate(OutcomeCoding coding, List<SourcePredictions> folds) {
        return new SourcePredictions(
                coding,
                IntStream.range(0, folds.get(0).bySource.size())
                        .mapToObj(source -> CommonOps_DDRM.concatRowsMulti(folds.stream()
                                .map(fold -> Products.times(fold.bySource.get(source), coding.convertFrom(fold.coding)))
                                .toArray(DMatrixRMaj[]::new)))
                        .toList());
    }

    int rowCount() {
        return bySource.get(0).numRows;
    }

    /** Returns the sources that a row has. */
    BitSet findPattern(int row) {
        return Grouping.findPattern(
                bySource.size(), source -> !Double.isNaN(bySource.get(source).get(row, 0)));
    }

    /** Returns the listed rows of some sources, side by side. A row that lacks a source has zeros there, the mean outcome. */
    DMatrixRMaj select(int[] rows, BitSet sources) {
        DMatrixRMaj selected = CommonOps_DDRM.concatColumnsMulti(sources.stream()
                .mapToObj(source -> Matrices.rows(bySource.get(source), rows))
                .toArray(DMatrixRMaj[]::new));
        Arrays.setAll(selected.data, cell -> Double.isNaN(selected.data[cell]) ? 0 : selected.data[cell]);
        return selected;
    }
}
