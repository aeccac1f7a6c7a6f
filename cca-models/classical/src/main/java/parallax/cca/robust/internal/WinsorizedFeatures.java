package parallax.cca.robust.internal;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.classical.internal.solve.Covariance;
import parallax.cca.classical.internal.solve.Problem;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Selection;

/** One view's features less their medians, over their median absolute deviations, and clipped: as robust as ranks, without a sort. */
final class WinsorizedFeatures implements LazyMatrix {
    private static final double LIMIT = 2;

    /** The medians and deviations only set coordinates, so they come from a sample of the rows. */
    private static final int MAX_SAMPLE_SIZE = 1000;

    private final LazyMatrix design;
    private final double[] medians;
    /** The inverse of each deviation, or 0 for a constant feature. */
    private final double[] factors;

    WinsorizedFeatures(Problem problem, int view) {
        design = problem.design(view);
        int[] rows = RandomSubset.of(rows(), Math.min(rows(), MAX_SAMPLE_SIZE), 0, 0);
        DMatrixRMaj sample = new DMatrixRMaj(rows.length, columns());
        for (int i = 0; i < rows.length; i++) {
            DMatrixRMaj row = design.toMatrix(new Block(rows[i], 1, 0, columns()));
            System.arraycopy(row.data, 0, sample.data, i * columns(), columns());
        }
        medians = new double[columns()];
        factors = problem.design(view).normalizers(Math.sqrt(problem.degrees()));
        Parallel.split(columns(), sample.getNumElements(), (from, to) -> {
            for (int j = from; j < to; j++) {
                double[] column = Matrices.column(sample, j);
                medians[j] = Selection.median(column);
                double spread = Selection.spread(column, medians[j]);
                // A rare feature may be constant in the sample, and keeps its standard deviation.
                factors[j] = factors[j] > 0 && Arrays.stream(column).anyMatch(value -> value != column[0])
                        ? 1 / spread
                        : factors[j];
            }
        });
    }

    /** Returns the joint correlation matrix of the views. */
    static Covariance computeCorrelations(Problem problem, List<WinsorizedFeatures> views) {
        // The products with a last column of ones are the sums, which saves a pass.
        LazyMatrix ones = LazyMatrix.of(new DMatrixRMaj(Vectors.filled(problem.rows(), 1)));
        DMatrixRMaj products = Products.gram(LazyMatrix.sideBySide(
                Stream.concat(views.stream(), Stream.of(ones)).toList()));
        int width = products.numRows - 1;
        DMatrixRMaj scatter = new DMatrixRMaj(width, width);
        for (int i = 0; i < width; i++) {
            for (int j = 0; j < width; j++) {
                scatter.set(
                        i, j, products.get(i, j) - products.get(width, i) * products.get(width, j) / problem.rows());
            }
        }
        double[] scales = Arrays.stream(Matrices.diagonal(scatter))
                .map(square -> square > 0 ? 1 / Math.sqrt(square) : 0)
                .toArray();
        List<String> names =
                IntStream.range(0, problem.size()).mapToObj(problem::name).toList();
        return new Covariance(names, problem.widths(), Matrices.scaled(scales, scatter, scales));
    }

    double[] getMedians() {
        return medians;
    }

    double[] getFactors() {
        return factors;
    }

    @Override
    public int rows() {
        return design.rows();
    }

    @Override
    public int columns() {
        return design.columns();
    }

    @Override
    public void copy(Block block, DMatrixRMaj out, int outColumn) {
        design.copy(block, out, outColumn);
        for (int i = 0; i < block.rows(); i++) {
            int offset = i * out.numCols + outColumn - block.column();
            for (int j = block.column(); j < block.column() + block.columns(); j++) {
                double value = (out.data[offset + j] - medians[j]) * factors[j];
                out.data[offset + j] = value > LIMIT ? LIMIT : value < -LIMIT ? -LIMIT : value;
            }
        }
    }
}
