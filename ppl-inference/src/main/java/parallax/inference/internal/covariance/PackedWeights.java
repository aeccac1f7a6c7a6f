package parallax.inference.internal.covariance;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.LaneInverter;
import parallax.inference.internal.einsum.PackedMatrices;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;

/**
 * Weights that differ for every row, as a sum of parts. The sum is formed, inverted and squared for one batch of rows at a time, within
 * the cache. A downdate of a shared matrix would save nothing unless a row lacked under k / 3 cells.
 */
public record PackedWeights(int rowCount, int k, List<Part> parts) implements RowWeights {
    /**
     * A matrix for each row, times that row's scale.
     *
     * @param scales one for each row, or one for all
     * @param triangles those of {@link PackedMatrices}, one for each row or one for all
     */
    public record Part(DenseArray scales, DenseArray triangles) {
        private double getScale(int row) {
            return scales.cells[scales.cells.length == 1 ? 0 : row];
        }

        /** The distance between the triangles of successive rows. */
        private int getStride() {
            return triangles.sizes[0] == 1 ? 0 : triangles.sizes[1];
        }
    }

    @Override
    public Optional<Solution> solve(DenseArray linear) {
        int size = PackedMatrices.countCells(k);
        DenseArray means = linear.createLike();
        DenseArray covariances = DenseArray.zeros(rowCount, size);
        DenseArray squares = DenseArray.zeros(rowCount, size);
        // The sums of the covariances and, last, of their log determinants.
        double[] sums = Parallel.sum(rowCount, size + 1, (from, to, sum) -> {
            LaneInverter inverter = new LaneInverter(k, to - from);
            for (int first = from; first < to; first += inverter.getLaneCount()) {
                int count = Math.min(inverter.getLaneCount(), to - first);
                loadWeights(inverter, first, count);
                inverter.invert();
                inverter.multiply(linear.cells, means.cells, first * k);
                for (int row = first; row < first + count; row++) {
                    inverter.storeInverse(row - first, covariances.cells, row * size);
                    PackedMatrices.addOuterProduct(covariances, means, squares, row);
                    Vectors.addScaled(1, covariances.cells, row * size, sum, 0, size);
                    sum[size] += inverter.getLogDeterminant(row - first);
                }
            }
        });
        PackedMatrices matrices = PackedMatrices.withSum(covariances, Arrays.copyOf(sums, size));
        return Double.isFinite(sums[size])
                ? Optional.of(
                        new Solution(means, new PackedCovariances(matrices, PackedMatrices.of(squares)), sums[size]))
                : Optional.empty();
    }

    private void loadWeights(LaneInverter inverter, int first, int count) {
        inverter.reset(count);
        double[] triangle = new double[PackedMatrices.countCells(k)];
        for (int lane = 0; lane < count; lane++) {
            sumParts(first + lane, triangle);
            inverter.setWeights(lane, triangle);
        }
    }

    private void sumParts(int row, double[] triangle) {
        Arrays.fill(triangle, 0);
        for (Part part : parts) {
            Vectors.addScaled(
                    part.getScale(row), part.triangles.cells, row * part.getStride(), triangle, 0, triangle.length);
        }
    }

    @Override
    public double[] multiply(DenseArray vectors) {
        double[] products = new double[rowCount * k];
        Parallel.split(rowCount, (long) rowCount * k * k, (from, to) -> {
            for (Part part : parts) {
                for (int row = from; row < to; row++) {
                    PackedMatrices.addProduct(
                            part.getScale(row),
                            part.triangles.cells,
                            row * part.getStride(),
                            k,
                            vectors.cells,
                            products,
                            row * k);
                }
            }
        });
        return products;
    }

    @Override
    public double[] extractDiagonals() {
        double[] diagonals = new double[rowCount * k];
        for (Part part : parts) {
            for (int row = 0; row < rowCount; row++) {
                for (int j = 0; j < k; j++) {
                    diagonals[row * k + j] += part.getScale(row)
                            * part.triangles.cells[row * part.getStride() + PackedMatrices.countCells(j + 1) - 1];
                }
            }
        }
        return diagonals;
    }
}
