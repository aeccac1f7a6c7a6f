package parallax.inference.internal.einsum;

import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.blas.Products;

/**
 * Symmetric matrices R' S R, of which each row of {@code triangles} holds the lower triangle of an S. Entries off the diagonal are
 * multiplied by the square root of 2, so that two triangles have the inner product of their matrices. The map R is deferred, since it is
 * far cheaper to apply it to a few sums than to every matrix.
 *
 * @param map R, or null for the identity
 */
public record PackedMatrices(DenseArray triangles, @Nullable DMatrixRMaj map) {
    static final double OFF_DIAGONAL_SCALE = Math.sqrt(2);
    static final double OFF_DIAGONAL_INVERSE = 1 / OFF_DIAGONAL_SCALE;

    private static final Object SUM_KEY = new Object();

    public static PackedMatrices of(DenseArray triangles) {
        return new PackedMatrices(triangles, null);
    }

    /** Triangles whose {@link #sum} is known already. */
    public static PackedMatrices withSum(DenseArray triangles, double[] sum) {
        triangles.cache(SUM_KEY, () -> DenseArray.wrap(new int[] {1, sum.length}, sum));
        return of(triangles);
    }

    /** The number of cells in the triangle of a k x k matrix. */
    public static int countCells(int k) {
        return k * (k + 1) / 2;
    }

    /** The symmetric parts of k x k matrices that lie end to end. */
    public static PackedMatrices pack(double[] matrices, int k) {
        DenseArray triangles = DenseArray.zeros(matrices.length / (k * k), countCells(k));
        double[] packed = triangles.cells;
        for (int start = 0, cell = 0; start < matrices.length; start += k * k) {
            for (int i = 0; i < k; i++) {
                for (int j = 0; j < i; j++) {
                    packed[cell++] = OFF_DIAGONAL_INVERSE * (matrices[start + i * k + j] + matrices[start + j * k + i]);
                }
                packed[cell++] = matrices[start + i * (k + 1)];
            }
        }
        return of(triangles);
    }

    public int getCount() {
        return triangles.sizes[0];
    }

    /** The side of each S. */
    private int getSide() {
        return (int) Math.sqrt(2.0 * triangles.sizes[1]);
    }

    /** The whole matrices, with the map applied. */
    public DenseArray unpack() {
        int k = getSide();
        DenseArray matrices = DenseArray.zeros(getCount(), k, k);
        double[] packed = triangles.cells;
        double[] cells = matrices.cells;
        for (int start = 0, cell = 0; start < cells.length; start += k * k) {
            for (int i = 0; i < k; i++) {
                for (int j = 0; j < i; j++) {
                    double entry = OFF_DIAGONAL_INVERSE * packed[cell++];
                    cells[start + i * k + j] = entry;
                    cells[start + j * k + i] = entry;
                }
                cells[start + i * (k + 1)] = packed[cell++];
            }
        }
        return map == null ? matrices : BatchedMatrices.transform(matrices, map);
    }

    /** T' M T for each matrix M, where T is {@code next}, or the identity if that is null. */
    public PackedMatrices transform(@Nullable DMatrixRMaj next) {
        return next == null ? this : new PackedMatrices(triangles, map == null ? next : Products.times(map, next));
    }

    /** The same matrices with no deferred map. */
    public PackedMatrices applyMap() {
        return map == null ? this : of(triangles.cache(map, () -> pack(unpack().cells, map.numCols).triangles));
    }

    /** The diagonal of each matrix. */
    public DenseArray extractDiagonals() {
        PackedMatrices mapped = applyMap();
        int k = mapped.getSide();
        int size = countCells(k);
        return DenseArray.zeros(getCount(), k)
                .generate(cell -> mapped.triangles.cells[cell / k * size + countCells(cell % k + 1) - 1]);
    }

    /** The sum of the matrices, as one. */
    public PackedMatrices sum() {
        return new PackedMatrices(
                triangles.cache(
                        SUM_KEY,
                        () -> Operand.of(triangles, new int[] {0, 1}).arrange(new int[] {2, 1}, 1, triangles.sizes[1])),
                map);
    }

    /** M + v v' for each row v of {@code vectors} and its matrix M, which may be one for all. */
    public PackedMatrices addOuterProducts(DenseArray vectors) {
        DenseArray mapped = applyMap().triangles;
        DenseArray sums = DenseArray.zeros(vectors.sizes[0], mapped.sizes[1]);
        Parallel.split(sums.sizes[0], sums.cells.length, (from, to) -> {
            for (int row = from; row < to; row++) {
                addOuterProduct(mapped, vectors, sums, row);
            }
        });
        return of(sums);
    }

    /** Writes one row of that sum's triangles into {@code sums}. */
    public static void addOuterProduct(DenseArray triangles, DenseArray vectors, DenseArray sums, int row) {
        int k = vectors.sizes[1];
        double[] packed = triangles.cells;
        double[] values = vectors.cells;
        double[] out = sums.cells;
        int target = row * sums.sizes[1];
        int source = triangles.sizes[0] == 1 ? 0 : target;
        for (int i = 0; i < k; i++) {
            double value = values[row * k + i];
            double scaled = OFF_DIAGONAL_SCALE * value;
            for (int j = 0; j < i; j++) {
                out[target++] = packed[source++] + scaled * values[row * k + j];
            }
            out[target++] = packed[source++] + value * value;
        }
    }

    /** Adds {@code scale} times a matrix times a vector to {@code out}. The triangle starts at {@code start}, and both vectors at {@code offset}. */
    public static void addProduct(
            double scale, double[] triangles, int start, int k, double[] vectors, double[] out, int offset) {
        for (int i = 0, cell = start; i < k; i++) {
            double scaled = scale * OFF_DIAGONAL_INVERSE * vectors[offset + i];
            double sum = 0;
            for (int j = 0; j < i; j++, cell++) {
                sum += triangles[cell] * vectors[offset + j];
                out[offset + j] += scaled * triangles[cell];
            }
            out[offset + i] += scale * (OFF_DIAGONAL_INVERSE * sum + triangles[cell++] * vectors[offset + i]);
        }
    }
}
