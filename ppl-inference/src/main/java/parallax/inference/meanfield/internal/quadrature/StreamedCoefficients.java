package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.inference.internal.einsum.StreamedTable;
import parallax.inference.internal.einsum.StreamedTable.LowRankFactors;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;

/**
 * The shift and the curvature of a predictor over rows and columns whose first two moments are low-rank matrices. Neither table is stored:
 * a pass computes them a block of rows at a time, and keeps only their products with the matrices that the next updates need.
 * Lists with two elements hold what belongs to the shift and then to the curvature.
 */
final class StreamedCoefficients {
    private static final int TABLE_COUNT = 2;
    private static final int BLOCK_CELLS = 1 << 15;

    /** Enough to repay copying the factors along the columns to BLAS for each block. */
    private static final int MIN_BLOCK_ROWS = 96;

    private final ExpectedLogDensity density;
    private final int rowCount;
    private final int columnCount;
    private final int tileRows;
    private final int blockRows;

    /** Each pair multiplies to the message of a table: the predictor's mean, and minus half of its second moment. */
    private final List<LazyMatrix> leftFactors = new ArrayList<>();

    private final List<DMatrixRMaj> rightFactors = new ArrayList<>();

    /** The moments of the other predictors, with empty arrays in the positions of the first. */
    private final List<double[]> otherMoments;

    /** By whether the tables are transposed, and then by table. */
    private final ProductCache[][] caches = new ProductCache[2][TABLE_COUNT];

    private final ExpectedLogDensity.Result result;

    /** Makes the first pass, which gives the {@link #getResult result}, and the products for an update along the rows. */
    StreamedCoefficients(ExpectedLogDensity density, List<List<LowRankFactors>> messages, List<double[]> otherMoments) {
        this.density = density;
        this.otherMoments = otherMoments;
        rowCount = density.known().rowCount();
        columnCount = density.density().shape().get(1).size();
        tileRows = density.rowProgram().getTileSize();
        blockRows = Math.max(MIN_BLOCK_ROWS, BLOCK_CELLS / columnCount + tileRows) / tileRows * tileRows;
        for (List<LowRankFactors> parts : messages) {
            leftFactors.add(
                    ProductCache.join(parts.stream().map(LowRankFactors::left).toList()));
            rightFactors.add(ProductCache.join(parts.stream()
                            .map(part -> {
                                DMatrixRMaj scaled = part.right().copy();
                                CommonOps_DDRM.scale(part.scale(), scaled);
                                return scaled;
                            })
                            .toList())
                    .toMatrix());
        }
        Arrays.fill(caches[1], new ProductCache(List.of(), List.of()));
        Pass pass = new Pass(false, selectOperands(messages, false), false);
        result = pass.run();
        caches[0] = pass.getProducts();
    }

    /** The expected log density, and its gradient by the other predictors. */
    ExpectedLogDensity.Result getResult() {
        return result;
    }

    /** The shift for index 0, and the curvature for index 1. */
    final class Table implements StreamedTable {
        private final int index;

        Table(int index) {
            this.index = index;
        }

        StreamedCoefficients getCoefficients() {
            return StreamedCoefficients.this;
        }

        @Override
        public DMatrixRMaj multiply(boolean isTransposed, DMatrixRMaj operand) {
            return getCaches(isTransposed)[index].findProduct(operand).orElseGet(() -> {
                List<List<DMatrixRMaj>> operands = new ArrayList<>(List.of(List.of(), List.of()));
                operands.set(index, List.of(operand));
                Pass pass = new Pass(isTransposed, operands, true);
                pass.run();
                return pass.products.get(index).get(0);
            });
        }
    }

    /** Computes in one pass the products with one side of all the {@code messages}, unless the cache has them. */
    void prefetch(List<List<LowRankFactors>> messages, boolean isTransposed) {
        List<List<DMatrixRMaj>> operands = selectOperands(messages, isTransposed);
        ProductCache[] own = getCaches(isTransposed);
        if (!IntStream.range(0, TABLE_COUNT)
                .allMatch(table -> operands.get(table).stream()
                        .allMatch(operand -> own[table].findProduct(operand).isPresent()))) {
            Arrays.fill(own, new ProductCache(List.of(), List.of()));
            Pass pass = new Pass(isTransposed, operands, true);
            pass.run();
            System.arraycopy(pass.getProducts(), 0, own, 0, TABLE_COUNT);
        }
    }

    private ProductCache[] getCaches(boolean isTransposed) {
        return caches[isTransposed ? 1 : 0];
    }

    private static List<List<DMatrixRMaj>> selectOperands(List<List<LowRankFactors>> messages, boolean isTransposed) {
        return messages.stream()
                .map(parts -> parts.stream()
                        .map(part -> isTransposed ? part.left() : part.right())
                        .toList())
                .toList();
    }

    /** One pass over the rows, which multiplies each table or its transpose by its operands. */
    private final class Pass {
        private final boolean isTransposed;
        private final List<List<DMatrixRMaj>> operands;
        private final boolean isPrimaryOnly;
        private final List<List<DMatrixRMaj>> products = new ArrayList<>();
        private final List<double[]> gradients;

        /** The sums over a chunk of rows. */
        private record Sums(TileEvaluator.Sums density, List<DMatrixRMaj> transposedProducts) {}

        Pass(boolean isTransposed, List<List<DMatrixRMaj>> operands, boolean isPrimaryOnly) {
            this.isTransposed = isTransposed;
            this.operands = operands;
            this.isPrimaryOnly = isPrimaryOnly;
            operands.forEach(matrices -> products.add(matrices.stream()
                    .map(matrix -> new DMatrixRMaj(isTransposed ? columnCount : rowCount, matrix.numCols))
                    .toList()));
            gradients =
                    otherMoments.stream().map(array -> new double[array.length]).toList();
        }

        ProductCache[] getProducts() {
            return IntStream.range(0, TABLE_COUNT)
                    .mapToObj(table -> new ProductCache(operands.get(table), products.get(table)))
                    .toArray(ProductCache[]::new);
        }

        ExpectedLogDensity.Result run() {
            int blockCount = (rowCount + blockRows - 1) / blockRows;
            Map<Integer, Sums> sums = new ConcurrentSkipListMap<>();
            // A chunk allocates a few blocks, so it should have many.
            Parallel.split(blockCount, (long) rowCount * columnCount / 4, (from, to) -> {
                if (from < to) {
                    sums.put(from, addRows(from * blockRows, Math.min(rowCount, to * blockRows)));
                }
            });
            // The chunks are added in order, so that the thread count changes nothing.
            double value = density.constant();
            for (Sums chunk : sums.values()) {
                value += chunk.density.addTo(gradients);
                for (int table = 0; isTransposed && table < TABLE_COUNT; table++) {
                    addColumns(chunk.transposedProducts.get(table), products.get(table), 0);
                }
            }
            return new ExpectedLogDensity.Result(value, gradients);
        }

        private Sums addRows(int from, int to) {
            List<DMatrixRMaj> moments = allocateBlocks();
            List<DMatrixRMaj> tables = allocateBlocks();
            TileEvaluator evaluator = new TileEvaluator(
                    density, withPrimary(otherMoments, moments), withPrimary(gradients, tables), isPrimaryOnly);
            // The operands side by side, or the sums of the transposed products.
            List<DMatrixRMaj> byColumn = operands.stream()
                    .map(matrices -> isTransposed || matrices.isEmpty()
                            ? new DMatrixRMaj(
                                    columnCount,
                                    matrices.stream()
                                            .mapToInt(matrix -> matrix.numCols)
                                            .sum())
                            : ProductCache.join(matrices).toMatrix())
                    .toList();
            DMatrixRMaj product = new DMatrixRMaj(0, 0);
            for (int first = from; first < to; first += blockRows) {
                Progress.stopIfInterrupted();
                int count = Math.min(blockRows, to - first);
                for (int table = 0; table < TABLE_COUNT; table++) {
                    DMatrixRMaj left = copyRows(leftFactors.get(table), first, count);
                    Products.multiply(left, false, rightFactors.get(table), true, moments.get(table));
                    tables.get(table).reshape(count, columnCount);
                }
                // Each tile stays in the cache from its moments to its coefficients.
                for (int row = 0; row < count; row += tileRows) {
                    int end = Math.min(count, row + tileRows);
                    double[] means = moments.get(0).data;
                    QuadratureFamily.convertToVariances(
                            means, moments.get(1).data, row * columnCount, end * columnCount);
                    evaluator.addRows(first + row, first + end, first);
                    QuadratureFamily.convertToCoefficients(
                            means, tables.get(0).data, tables.get(1).data, row * columnCount, end * columnCount);
                }
                for (int table = 0; table < TABLE_COUNT; table++) {
                    if (byColumn.get(table).numCols == 0) {
                        continue;
                    }
                    if (isTransposed) {
                        DMatrixRMaj rows = copyRows(ProductCache.join(operands.get(table)), first, count);
                        Products.multiply(tables.get(table), true, rows, false, product);
                        Vectors.addScaled(1, product.data, 0, byColumn.get(table).data, 0, product.getNumElements());
                    } else {
                        Products.multiply(tables.get(table), false, byColumn.get(table), false, product);
                        addColumns(product, products.get(table), first);
                    }
                }
            }
            return new Sums(evaluator.getSums(), isTransposed ? byColumn : List.of());
        }

        private List<DMatrixRMaj> allocateBlocks() {
            return List.of(new DMatrixRMaj(blockRows, columnCount), new DMatrixRMaj(blockRows, columnCount));
        }
    }

    private static List<double[]> withPrimary(List<double[]> arrays, List<DMatrixRMaj> primary) {
        List<double[]> all = new ArrayList<>(arrays);
        all.set(0, primary.get(0).data);
        all.set(all.size() / 2, primary.get(1).data);
        return all;
    }

    private static DMatrixRMaj copyRows(LazyMatrix matrix, int first, int count) {
        return matrix.toMatrix(new LazyMatrix.Block(first, count, 0, matrix.columns()));
    }

    /** Adds the columns of {@code joined} to the matrices that they belong to, from {@code firstRow} on. */
    private static void addColumns(DMatrixRMaj joined, List<DMatrixRMaj> parts, int firstRow) {
        for (int row = 0, cell = 0; row < joined.numRows; row++) {
            for (DMatrixRMaj part : parts) {
                Vectors.addScaled(1, joined.data, cell, part.data, (firstRow + row) * part.numCols, part.numCols);
                cell += part.numCols;
            }
        }
    }
}
