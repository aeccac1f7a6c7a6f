package parallax.inference.internal.einsum;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.PivotedCholesky;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.Grouping;

/** Work on many small symmetric matrices that lie end to end in an array. */
public final class BatchedMatrices {
    private static final int CELLS_PER_PRODUCT = 1 << 16;

    private static final int MIN_MATRICES_IN_LANES = 16;

    private BatchedMatrices() {}

    /** Inverts matrices of one size. */
    public static final class Inverter {
        private final int k;
        private final DMatrixRMaj factor;
        private final DMatrixRMaj inverse;

        public Inverter(int k) {
            this.k = k;
            factor = new DMatrixRMaj(k, k);
            inverse = new DMatrixRMaj(k, k);
        }

        /**
         * Replaces the weights J of a quadratic form by the inverse of -(J + J'), and returns the log determinant of
         * that; NaN if it is not positive definite.
         */
        public double invertWeights(double[] cells, int at) {
            for (int i = 0; i < k; i++) {
                for (int j = 0; j <= i; j++) {
                    factor.data[i * k + j] = -cells[at + i * k + j] - cells[at + j * k + i];
                }
            }
            if (!Triangular.cholesky(factor)) {
                Arrays.fill(cells, at, at + k * k, Double.NaN);
                return Double.NaN;
            }
            double logDeterminant = 0;
            for (int i = 0; i < k; i++) {
                logDeterminant -= 2 * Math.log(factor.data[i * k + i]);
            }
            Triangular.inverseOfGram(factor, inverse);
            System.arraycopy(inverse.data, 0, cells, at, k * k);
            return logDeterminant;
        }
    }

    /**
     * {@link Inverter#invertWeights} for every matrix; returns the sum of the log determinants. Equal matrices, as those
     * of rows with one pattern of missing cells are, share one factorisation.
     */
    public static double invertWeights(DenseArray weights, int k) {
        int size = k * k;
        if (weights.cells.length == 0) {
            return 0;
        }
        int[] original = size == 1 ? Matrices.indices(weights.cells.length) : firstEqual(weights.cells, size);
        double[] logDeterminants = new double[original.length];
        int[] distinct = IntStream.range(0, original.length)
                .filter(block -> original[block] == block)
                .toArray();
        Parallel.split(
                distinct.length,
                (long) distinct.length * size * k / 4,
                (from, to) -> invertWeights(weights.cells, k, Arrays.copyOfRange(distinct, from, to), logDeterminants));
        for (int block = 0; block < original.length; block++) {
            if (original[block] != block) {
                System.arraycopy(weights.cells, original[block] * size, weights.cells, block * size, size);
                logDeterminants[block] = logDeterminants[original[block]];
            }
        }
        return Vectors.sum(logDeterminants);
    }

    /** The inverse of each matrix; all are NaN if one is not positive definite. */
    public static DenseArray invert(DenseArray matrices, int k) {
        DenseArray inverses = matrices.map(cell -> -cell / 2);
        return Double.isFinite(invertWeights(inverses, k)) ? inverses : inverses.map(cell -> Double.NaN);
    }

    private static void invertWeights(double[] cells, int k, int[] blocks, double[] logDeterminants) {
        if (k > LaneInverter.MAX_SIZE || blocks.length < MIN_MATRICES_IN_LANES) {
            Inverter inverter = new Inverter(k);
            for (int block : blocks) {
                logDeterminants[block] = inverter.invertWeights(cells, block * k * k);
            }
            return;
        }
        LaneInverter inverter = new LaneInverter(k, blocks.length);
        for (int first = 0; first < blocks.length; first += inverter.getLaneCount()) {
            int[] some = Arrays.copyOfRange(blocks, first, Math.min(blocks.length, first + inverter.getLaneCount()));
            inverter.invertWeights(cells, some, logDeterminants);
        }
    }

    /** Finds candidates by their first cell, which is far cheaper than hashing every matrix. */
    private static int[] firstEqual(double[] cells, int size) {
        int[] firsts = Grouping.findFirstEqual(cells.length / size, block -> cells[block * size]);
        Arrays.setAll(
                firsts,
                block -> firsts[block] == block
                                || Arrays.equals(
                                        cells,
                                        firsts[block] * size,
                                        (firsts[block] + 1) * size,
                                        cells,
                                        block * size,
                                        (block + 1) * size)
                        ? firsts[block]
                        : block);
        return firsts;
    }

    /** S + v v' for each matrix S and its vector v. */
    public static DenseArray plusOuterProducts(DenseArray matrices, DenseArray vectors, int k) {
        DenseArray sums = DenseArray.zeros(matrices.sizes);
        double[] v = vectors.cells;
        Parallel.split(v.length, sums.cells.length, (from, to) -> {
            for (int row = from; row < to; row++) {
                int first = row - row % k;
                for (int j = 0; j < k; j++) {
                    sums.cells[row * k + j] = matrices.cells[row * k + j] + v[row] * v[first + j];
                }
            }
        });
        return sums;
    }

    /** R' S R for each matrix S and the {@code map} R, many to a product. The result has three axes. */
    public static DenseArray transform(DenseArray matrices, DMatrixRMaj map) {
        int k = map.numRows;
        int mapped = map.numCols;
        int count = matrices.cells.length / Math.max(1, k * k);
        DenseArray result = DenseArray.zeros(count, mapped, mapped);
        int step = Math.max(1, CELLS_PER_PRODUCT / Math.max(1, k * k));
        DMatrixRMaj stack = new DMatrixRMaj(0, 0);
        DMatrixRMaj half = new DMatrixRMaj(0, 0);
        for (int first = 0; first < count && mapped > 0; first += step) {
            int batchSize = Math.min(step, count - first);
            stack.reshape(batchSize * k, k);
            System.arraycopy(matrices.cells, first * k * k, stack.data, 0, batchSize * k * k);
            Products.multiply(stack, false, map, false, half);
            stack.reshape(batchSize * mapped, k);
            for (int start = 0; start < batchSize * mapped * k; start += mapped * k) {
                for (int i = 0; i < mapped; i++) {
                    for (int j = 0; j < k; j++) {
                        stack.data[start + i * k + j] = half.data[start + j * mapped + i];
                    }
                }
            }
            Products.multiply(stack, false, map, false, half);
            System.arraycopy(half.data, 0, result.cells, first * mapped * mapped, batchSize * mapped * mapped);
        }
        return result;
    }

    /** An F with F F' = S for each matrix S. */
    public static double[] roots(DenseArray matrices, int k) {
        double[] roots = new double[matrices.cells.length];
        int size = k * k;
        Parallel.split(roots.length / Math.max(1, size), roots.length, (from, to) -> {
            DMatrixRMaj root = new DMatrixRMaj(k, k);
            for (int start = from * size; start < to * size; start += size) {
                System.arraycopy(matrices.cells, start, root.data, 0, size);
                if (!Triangular.cholesky(root)) {
                    System.arraycopy(matrices.cells, start, root.data, 0, size);
                    root = Matrices.firstColumns(PivotedCholesky.of(root, 0).root(), k);
                }
                System.arraycopy(root.data, 0, roots, start, size);
            }
        });
        return roots;
    }

    /** Whether each row is a symmetric k x k matrix, to within rounding. */
    static boolean areSymmetric(DMatrixRMaj blocks, int k) {
        double[] cells = blocks.data;
        for (int at = 0; at < blocks.getNumElements(); at += k * k) {
            for (int i = 1; i < k; i++) {
                for (int j = 0; j < i; j++) {
                    double difference = cells[at + i * k + j] - cells[at + j * k + i];
                    if (!(difference * difference <= 1e-26 * cells[at + i * (k + 1)] * cells[at + j * (k + 1)])) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
