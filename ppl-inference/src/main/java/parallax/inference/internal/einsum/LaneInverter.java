package parallax.inference.internal.einsum;

import java.util.Arrays;

/**
 * Inverts many small matrices side by side with the sweep operator. Each entry has an array with a lane for each matrix,
 * so every loop is long and plain enough for the JIT to vectorise, which those within one small matrix are not.
 * As in {@link BatchedMatrices.Inverter#invertWeights}, the weights J of a quadratic form stand for the matrix -(J + J').
 */
public final class LaneInverter {
    /** With larger matrices, too few lanes fit the cache. */
    public static final int MAX_SIZE = 64;

    private static final int MIN_LANES = 64;
    private static final int CACHE_CELLS = 1 << 15;

    private final int k;

    /** The lower triangle, to which the upper refers. Once inverted, it holds the negative of the inverse. */
    private final double[][][] entries;

    /** The same arrays in the order of a packed triangle, and what multiplies each entry when it is packed. */
    private final double[][] packed;

    private final double[] packingScales;
    private final double[] weightScales;
    private final double[][] scaled;
    private final LogSum[] logPivots;
    private int count;

    /** For {@code total} matrices of size k, which it takes in batches of {@link #getLaneCount}. */
    public LaneInverter(int k, int total) {
        this.k = k;
        int maxLanes = Math.max(MIN_LANES, Math.min(4 * MIN_LANES, CACHE_CELLS / PackedMatrices.countCells(k)));
        int batchCount = Math.max(1, (total + maxLanes - 1) / maxLanes);
        int laneCount = (total + batchCount - 1) / batchCount;
        entries = new double[k][k][];
        scaled = new double[k][laneCount];
        logPivots = new LogSum[laneCount];
        packed = new double[PackedMatrices.countCells(k)][laneCount];
        packingScales = new double[packed.length];
        weightScales = new double[packed.length];
        for (int i = 0, cell = 0; i < k; i++) {
            for (int j = 0; j <= i; j++, cell++) {
                packingScales[cell] = i == j ? 1 : PackedMatrices.OFF_DIAGONAL_SCALE;
                weightScales[cell] = -2 / packingScales[cell];
                entries[i][j] = packed[cell];
                entries[j][i] = packed[cell];
            }
        }
    }

    public int getLaneCount() {
        return logPivots.length;
    }

    /** Starts a batch of {@code matrixCount} matrices, whose weights must then be set. */
    public void reset(int matrixCount) {
        count = matrixCount;
        Arrays.setAll(logPivots, lane -> new LogSum());
    }

    /** Sets a lane's weights to a triangle of {@link PackedMatrices}. */
    public void setWeights(int lane, double[] triangle) {
        for (int cell = 0; cell < packed.length; cell++) {
            packed[cell][lane] = weightScales[cell] * triangle[cell];
        }
    }

    public void invert() {
        for (int pivot = 0; pivot < k; pivot++) {
            sweep(pivot);
        }
    }

    /** That of a lane's inverse; not finite unless its matrix is positive definite. */
    public double getLogDeterminant(int lane) {
        return -logPivots[lane].get();
    }

    /** Writes a lane's inverse as a triangle of {@link PackedMatrices}, from index {@code start}. */
    public void storeInverse(int lane, double[] triangles, int start) {
        for (int cell = 0; cell < packed.length; cell++) {
            triangles[start + cell] = -packingScales[cell] * packed[cell][lane];
        }
    }

    /** Multiplies each inverse by its vector. In both arrays, successive vectors lie from index {@code start}. */
    public void multiply(double[] vectors, double[] products, int start) {
        for (int j = 0; j < k; j++) {
            for (int lane = 0; lane < count; lane++) {
                scaled[j][lane] = vectors[start + lane * k + j];
            }
        }
        double[] product = new double[count];
        for (int i = 0; i < k; i++) {
            Arrays.fill(product, 0);
            for (int j = 0; j < k; j++) {
                subtractProducts(entries[i][j], scaled[j], product);
            }
            for (int lane = 0; lane < count; lane++) {
                products[start + lane * k + i] = product[lane];
            }
        }
    }

    /** {@link BatchedMatrices.Inverter#invertWeights} for one batch of matrices, whose positions index {@code logs} too. */
    void invertWeights(double[] cells, int[] blocks, double[] logs) {
        reset(blocks.length);
        for (int lane = 0; lane < count; lane++) {
            int start = blocks[lane] * k * k;
            for (int i = 0; i < k; i++) {
                for (int j = 0; j <= i; j++) {
                    entries[i][j][lane] = -cells[start + i * k + j] - cells[start + j * k + i];
                }
            }
        }
        invert();
        for (int lane = 0; lane < count; lane++) {
            int start = blocks[lane] * k * k;
            for (int i = 0; i < k; i++) {
                for (int j = 0; j < k; j++) {
                    cells[start + i * k + j] = -entries[i][j][lane];
                }
            }
            logs[blocks[lane]] = getLogDeterminant(lane);
        }
    }

    private void sweep(int pivot) {
        double[][] column = entries[pivot];
        double[] diagonal = column[pivot];
        for (int lane = 0; lane < count; lane++) {
            logPivots[lane].add(diagonal[lane]);
            diagonal[lane] = -1 / diagonal[lane];
        }
        for (int i = 0; i < k; i++) {
            if (i != pivot) {
                Arrays.fill(scaled[i], 0);
                subtractProducts(column[i], diagonal, scaled[i]);
                for (int j = 0; j <= i; j++) {
                    if (j != pivot) {
                        subtractProducts(scaled[i], column[j], entries[i][j]);
                    }
                }
            }
        }
        for (int i = 0; i < k; i++) {
            if (i != pivot) {
                System.arraycopy(scaled[i], 0, column[i], 0, count);
            }
        }
    }

    private void subtractProducts(double[] a, double[] b, double[] from) {
        for (int lane = 0; lane < count; lane++) {
            from[lane] -= a[lane] * b[lane];
        }
    }
}
