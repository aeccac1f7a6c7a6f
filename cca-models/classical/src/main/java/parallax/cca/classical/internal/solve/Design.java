package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.cca.FitContext;
import parallax.cca.Scaling;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * One view's matrix X as a solver sees it: centred, scaled and deflated on the fly, so the data are never copied. It
 * caches columns, so only {@link #copy} is safe from several threads. Returned columns and norms must not be changed.
 */
public final class Design implements LazyMatrix {
    private static final long CACHED_CELLS = 4_000_000;

    /** Up to this many vectors, plain passes over the rows beat a tiled product. */
    private static final int THIN = 12;
    /** A column with less than this share of its squared norm left has been deflated away. */
    private static final double EXHAUSTED = 1e-16;

    /** Deflation subtracts score loading', where the score has unit length. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Removed(double[] score, double[] loading) {}

    private final CentredRows rows;
    private final List<Removed> removed;
    private double @Nullable [] squaredNorms;
    private final double[] @Nullable [] cache;
    private long cachedCells;
    private @Nullable DMatrixRMaj resident;

    private Design(CentredRows rows, List<Removed> removed, double @Nullable [] squaredNorms) {
        this.rows = rows;
        this.removed = removed;
        this.squaredNorms = squaredNorms;
        cache = new double[rows.columns()][];
    }

    /** Returns a training view on the fitted scale. */
    public static Design of(FitContext context, int view) {
        Scaling scaling = context.scaling(view);
        CentredRows rows = scaling.lazily(context.views().get(view));
        return new Design(
                context.hasPseudoRows()
                        ? rows.weighted(Vectors.filled(rows.rows(), context.count() / rows.rows()))
                        : rows,
                List.of(),
                Vectors.scale(context.count() - 1, scaling.variances()));
    }

    /** Returns the matrix as it is. */
    public static Design of(DMatrixRMaj matrix) {
        return of(CentredRows.of(matrix));
    }

    /** Returns the rows as they are. */
    public static Design of(CentredRows rows) {
        return new Design(rows, List.of(), null);
    }

    @Override
    public int rows() {
        return rows.rows();
    }

    @Override
    public int columns() {
        return rows.columns();
    }

    @Override
    public void copy(Block block, DMatrixRMaj out, int outColumn) {
        rows.copy(block, out, outColumn);
        for (Removed part : removed) {
            for (int i = 0; i < block.rows(); i++) {
                double score = part.score[block.row() + i];
                Vectors.addScaled(
                        -score, part.loading, block.column(), out.data, i * out.numCols + outColumn, block.columns());
            }
        }
    }

    /** Returns column {@code j}. */
    public double[] column(int j) {
        double[] column = cache[j];
        if (column == null) {
            column = rows.column(j);
            for (Removed part : removed) {
                Vectors.addScaled(-part.loading[j], part.score, column);
            }
            if (cachedCells < CACHED_CELLS) {
                cachedCells += column.length;
                cache[j] = column;
            }
        }
        return column;
    }

    /** Returns the listed columns as a matrix of their own. */
    public Design select(int[] columns) {
        return of(Matrices.ofColumns(
                rows(), Arrays.stream(columns).mapToObj(this::column).toArray(double[][]::new)));
    }

    /** Returns a matrix whose rows are the listed columns. It reads through the cache, which it fills first. */
    public LazyMatrix transposed(int[] columns) {
        Arrays.stream(columns).takeWhile(j -> cachedCells < CACHED_CELLS).forEach(this::column);
        return new LazyMatrix() {
            @Override
            public int rows() {
                return columns.length;
            }

            @Override
            public int columns() {
                return Design.this.rows();
            }

            @Override
            public void copy(Block block, DMatrixRMaj out, int outColumn) {
                for (int i = 0; i < block.rows(); i++) {
                    double[] column = column(columns[block.row() + i]);
                    System.arraycopy(column, block.column(), out.data, i * out.numCols + outColumn, block.columns());
                }
            }
        };
    }

    /** Returns the largest eigenvalue of X'X. */
    public double squaredSpectralNorm() {
        return topOfGram(1).values()[0];
    }

    /** Returns the leading eigenpairs of X'X, by passes over the rows. */
    public SymmetricEigen topOfGram(int k) {
        return SymmetricEigen.top(w -> transposeTimes(times(w)), columns(), k);
    }

    /** Returns each column's sum of squares: exactly 0 for one that is constant or deflated away. */
    public double[] squaredNorms() {
        if (squaredNorms == null) {
            squaredNorms = rows.squaredNorms(); // Deflation always supplies them.
        }
        return squaredNorms;
    }

    /** Returns the number of columns that are not empty. */
    public int varying() {
        return (int) Arrays.stream(squaredNorms()).filter(square -> square > 0).count();
    }

    /** Returns the factors that give each column the length {@code length}, and 0 for an empty column. */
    public double[] normalizers(double length) {
        double[] factors = squaredNorms().clone();
        for (int j = 0; j < factors.length; j++) {
            factors[j] = factors[j] > 0 ? length / Math.sqrt(factors[j]) : 0;
        }
        return factors;
    }

    /** Returns Xw, visiting only the columns that have weight if they are few. */
    public double[] times(double[] w) {
        int used = 0;
        for (double weight : w) {
            used += weight == 0 ? 0 : 1;
        }
        if (3L * used > w.length || 2L * used * rows() > CACHED_CELLS) {
            return withoutRemoved(rows.times(w));
        }
        double[] product = new double[rows()];
        for (int j = 0; j < w.length; j++) {
            if (w[j] != 0) {
                Vectors.addScaled(w[j], column(j), product);
            }
        }
        return product;
    }

    /** Returns X't. */
    public double[] transposeTimes(double[] t) {
        return rows.transposeTimes(removed.isEmpty() ? t : withoutRemoved(t.clone()));
    }

    /** Returns XW. */
    public DMatrixRMaj times(DMatrixRMaj w) {
        if (resident != null) {
            return product(resident, false, w);
        }
        if (w.numCols > THIN) {
            return Products.times(this, w);
        }
        double[][] weights = new double[w.numCols][];
        Arrays.setAll(weights, d -> Matrices.column(w, d));
        double[][] products = rows.timesEach(weights);
        Arrays.setAll(products, d -> withoutRemoved(products[d]));
        return Matrices.ofColumns(rows(), products);
    }

    /** Returns X'T. */
    public DMatrixRMaj transposeTimes(DMatrixRMaj t) {
        if (resident != null) {
            return product(resident, true, t);
        }
        if (t.numCols > THIN) {
            return Products.transposeTimes(this, LazyMatrix.of(t));
        }
        double[][] targets = new double[t.numCols][];
        Arrays.setAll(targets, d -> withoutRemoved(Matrices.column(t, d)));
        return Matrices.ofColumns(columns(), rows.transposeTimesEach(targets));
    }

    /** Returns this matrix for a solver that multiplies by it many times, which repays a copy of a small one. */
    Design revisited() {
        Design copy = new Design(rows, removed, squaredNorms);
        copy.resident = (long) rows() * columns() <= CACHED_CELLS ? Products.pinned(toMatrix()) : null;
        return copy;
    }

    /** Returns this matrix with each column multiplied by its factor. */
    public Design scaled(double[] factors) {
        List<Removed> scaled = new ArrayList<>();
        for (Removed part : removed) {
            scaled.add(new Removed(part.score, Vectors.product(part.loading, factors)));
        }
        return new Design(
                rows.scaled(factors), scaled, Vectors.product(Vectors.product(squaredNorms(), factors), factors));
    }

    /** Returns X - zz'X/z'z, for a score z that is orthogonal to those removed before. */
    public Design deflated(double[] score) {
        double[] unit = Vectors.normalize(score.clone());
        double[] loading = transposeTimes(unit);
        List<Removed> all = new ArrayList<>(removed);
        all.add(new Removed(unit, loading));
        double[] left = squaredNorms().clone();
        Design deflated = new Design(rows, all, left);
        double[] keep = Vectors.filled(left.length, 1);
        for (int j = 0; j < left.length; j++) {
            double original = left[j];
            for (Removed part : removed) {
                original += part.loading[j] * part.loading[j];
            }
            left[j] -= loading[j] * loading[j];
            if (left[j] < 1e-6 * original) { // The subtraction has cancelled, so measure again.
                left[j] = Vectors.dot(deflated.column(j), deflated.column(j));
                keep[j] = left[j] > EXHAUSTED * original ? 1 : 0;
            }
        }
        return deflated.scaled(keep);
    }

    /** Returns the loading X'z/|z| of the score that was removed last. */
    double[] lastLoading() {
        return removed.get(removed.size() - 1).loading;
    }

    /** Returns other rows of a matrix that has not been deflated. */
    Design withRows(UnaryOperator<CentredRows> choice) {
        return of(choice.apply(rows));
    }

    private double[] withoutRemoved(double[] vector) {
        for (Removed part : removed) {
            Vectors.addScaled(-Vectors.dot(part.score, vector), part.score, vector);
        }
        return vector;
    }

    /** Goes by way of the transpose, since BLAS vectorises along the rows of its result. */
    private static DMatrixRMaj product(DMatrixRMaj cells, boolean transposed, DMatrixRMaj thin) {
        DMatrixRMaj wide = new DMatrixRMaj(0, 0);
        Products.multiply(CommonOps_DDRM.transpose(thin, null), false, cells, !transposed, wide);
        return CommonOps_DDRM.transpose(wide, null);
    }
}
