package parallax.cca.internal.data;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.Moments;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.Grouping;

/** The least-squares effect of confounds on each feature of a view, over the samples in which that feature is observed. */
public final class ConfoundRegression {
    /** A direction of the design with less than this share of the largest one's variance repeats the others. */
    private static final double REDUNDANT = 1e-10;
    /** A residual with less than this share of its feature's scatter is rounding. */
    private static final double EXPLAINED = 1e-20;

    private ConfoundRegression() {}

    /** Returns the effects, with a row for each feature and a column for each column of the design. */
    public static DMatrixRMaj effects(DMatrixRMaj values, ColumnSummary summary, DMatrixRMaj design) {
        DMatrixRMaj effects = Products.transposeTimes(
                Association.observed(LazyMatrix.of(values), summary.means(), false), LazyMatrix.of(design));
        BitSet allRows = Grouping.findPattern(values.numRows, row -> true);
        IntFunction<BitSet> patterns = j -> summary.counts()[j] == values.numRows
                ? allRows
                : Grouping.findPattern(values.numRows, row -> !Double.isNaN(values.get(row, j)));
        Grouping.groupByKey(values.numCols, patterns).forEach(features -> {
            BitSet rows = patterns.apply(features[0]);
            if (!rows.isEmpty()) {
                DMatrixRMaj root =
                        inverseRoot(Matrices.rows(design, rows.stream().toArray()));
                DMatrixRMaj solved =
                        Products.timesTranspose(Products.times(Matrices.rows(effects, features), root), root);
                Matrices.setRows(effects, features, solved);
            }
        });
        return effects;
    }

    /** Returns the {@link #effects} of one category in a single pass, given the index of each row's level. They need no regression for each pattern of missing cells. */
    public static DMatrixRMaj computeGroupEffects(DMatrixRMaj values, int[] groups, int groupCount) {
        DMatrixRMaj effects = new DMatrixRMaj(values.numCols, groupCount);
        DMatrixRMaj counts = effects.createLike();
        for (int i = 0; i < values.numRows; i++) {
            for (int j = 0; j < values.numCols; j++) {
                if (!Double.isNaN(values.get(i, j))) {
                    effects.add(j, groups[i], values.get(i, j));
                    counts.add(j, groups[i], 1);
                }
            }
        }
        CommonOps_DDRM.elementDiv(effects, counts);
        for (int j = 0; j < values.numCols; j++) {
            int first = j * groupCount;
            double level = Arrays.stream(effects.data, first, first + groupCount)
                    .filter(Double::isFinite)
                    .average()
                    .orElse(0);
            for (int cell = first; cell < first + groupCount; cell++) {
                effects.data[cell] = counts.data[cell] == 0 ? 0 : effects.data[cell] - level;
            }
        }
        return effects;
    }

    /** Returns the number of independent columns of a design. */
    public static int rank(DMatrixRMaj design) {
        return orthonormalize(design).numCols;
    }

    /** Returns a matrix that takes a design to orthonormal columns with the same span. */
    public static DMatrixRMaj orthonormalize(DMatrixRMaj design) {
        DMatrixRMaj root = inverseRoot(design);
        return Matrices.firstColumns(
                root, (int) Arrays.stream(CentredRows.of(root).squaredNorms())
                        .filter(square -> square > 0)
                        .count());
    }

    /** Returns the cells less the effects. */
    public static DMatrixRMaj residuals(DMatrixRMaj values, DMatrixRMaj design, DMatrixRMaj effects) {
        DMatrixRMaj residuals = Products.timesTranspose(design, effects);
        double[] cells = values.data;
        Arrays.setAll(residuals.data, cell -> cells[cell] - residuals.data[cell]);
        return residuals;
    }

    /** Makes the features that the confounds explain in full exactly constant, so that no scaling inflates their rounding. */
    public static DMatrixRMaj flattened(ColumnSummary summary, DMatrixRMaj residuals) {
        ColumnSummary left = ColumnSummary.of(residuals);
        for (int j = 0; j < residuals.numCols; j++) {
            for (int i = 0; left.scatters()[j] < EXPLAINED * summary.scatters()[j] && i < residuals.numRows; i++) {
                residuals.set(i, j, Double.isNaN(residuals.get(i, j)) ? Double.NaN : left.means()[j]);
            }
        }
        return residuals;
    }

    /** Returns R such that RR' is the pseudo-inverse of the rows' scatter. */
    private static DMatrixRMaj inverseRoot(DMatrixRMaj rows) {
        SymmetricEigen eigen = SymmetricEigen.of(Moments.of(rows).scatter());
        double floor = REDUNDANT * Math.max(1, eigen.values()[0]);
        return Matrices.scaledColumns(
                eigen.vectors(),
                Arrays.stream(eigen.values())
                        .map(value -> value > floor ? 1 / Math.sqrt(value) : 0)
                        .toArray());
    }
}
