package parallax.numerics.internal.blas;

import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix.Block;

/**
 * A large product, cut into tiles that fit the cache and run in parallel. Where the result has few tiles, the inner
 * dimension is cut too, into lanes whose sums are added in order. All cuts follow from the shape alone.
 */
final class TiledProduct {
    static final int TILE_SIZE = 512;
    static final int TILE_DEPTH = 256;
    private static final int TARGET_TASK_COUNT = 8;
    private static final double PARALLEL_FLOPS = 3e7;

    /** A block of a matrix as it is stored, and whether the product takes its transpose. */
    record Tile(LazyMatrix matrix, Block stored, boolean transposed) {
        static Tile of(LazyMatrix matrix, boolean transposed, Block block) {
            return new Tile(matrix, transposed ? block.transposed() : block, transposed);
        }

        int rows() {
            return transposed ? stored.columns() : stored.rows();
        }

        int columns() {
            return transposed ? stored.rows() : stored.columns();
        }
    }

    /** Sums products of tiles. */
    interface Kernel extends AutoCloseable {
        /** Adds ab to the sum, or starts the sum with it. */
        void add(Tile a, Tile b, boolean first);

        /** Does the same for aa', of which only the lower triangle counts. */
        void addSymmetric(Tile a, boolean first);

        /** Writes the sum, of the given size, into {@code out} at the given corner. */
        void store(int rows, int columns, DMatrixRMaj out, int row, int column);

        @Override
        default void close() {}
    }

    private final LazyMatrix a;
    private final boolean transposeA;
    private final LazyMatrix b;
    private final boolean transposeB;
    private final boolean symmetric;
    private final int rows;
    private final int columns;
    private final int depth;
    private final double flops;

    @SuppressWarnings("ReferenceEquality") // One object twice is what makes the product symmetric.
    TiledProduct(LazyMatrix a, boolean transposeA, LazyMatrix b, boolean transposeB) {
        this.a = a;
        this.transposeA = transposeA;
        this.b = b;
        this.transposeB = transposeB;
        symmetric = a == b && transposeA != transposeB;
        rows = transposeA ? a.columns() : a.rows();
        depth = transposeA ? a.rows() : a.columns();
        columns = transposeB ? b.rows() : b.columns();
        flops = (symmetric ? 1.0 : 2.0) * rows * columns * depth;
        Products.requireEqualDepths(depth, transposeB ? b.columns() : b.rows());
    }

    DMatrixRMaj compute() {
        return compute(
                OpenBlas.shouldUseNative(flops, Math.min(depth, Math.min(rows, columns))), flops >= PARALLEL_FLOPS);
    }

    /** For a loop that repeats the product, and so repays loading OpenBLAS. */
    DMatrixRMaj computeRepeated() {
        return compute(OpenBlas.shouldUseNativeInLoop(flops), true);
    }

    private DMatrixRMaj compute(boolean blas, boolean isParallel) {
        if (flops == 0) {
            return new DMatrixRMaj(rows, columns);
        }

        List<Block> tiles = createTiles();
        DMatrixRMaj[] lanes = new DMatrixRMaj[isParallel ? countLanes(tiles.size()) : 1];
        for (int lane = 0; lane < lanes.length; lane++) {
            lanes[lane] = new DMatrixRMaj(rows, columns);
        }
        if (!isParallel) {
            for (Block tile : tiles) {
                sum(blas, tile, 0, lanes);
            }
        } else {
            Parallel.forEach(
                    tiles.size() * lanes.length,
                    task -> sum(blas, tiles.get(task / lanes.length), task % lanes.length, lanes));
        }
        DMatrixRMaj product = lanes[0];
        for (int lane = 1; lane < lanes.length; lane++) {
            Vectors.addScaled(1, lanes[lane].data, product.data);
        }
        if (symmetric) {
            CommonOps_DDRM.symmLowerToFull(product);
        }
        return product;
    }

    private List<Block> createTiles() {
        int rowTileCount = (rows + TILE_SIZE - 1) / TILE_SIZE;
        int columnTileCount = (columns + TILE_SIZE - 1) / TILE_SIZE;
        List<Block> tiles = new ArrayList<>();
        for (int i = 0; i < rowTileCount; i++) {
            int row = Parallel.boundary(rows, i, rowTileCount);
            int height = Parallel.boundary(rows, i + 1, rowTileCount) - row;
            for (int j = 0; j < (symmetric ? i + 1 : columnTileCount); j++) {
                int column = Parallel.boundary(columns, j, columnTileCount);
                tiles.add(new Block(row, height, column, Parallel.boundary(columns, j + 1, columnTileCount) - column));
            }
        }
        return tiles;
    }

    /** Each lane costs a result to allocate and add, which is negligible if its depth far exceeds the result's smaller side. */
    private int countLanes(int tiles) {
        if (tiles >= TARGET_TASK_COUNT || depth < TILE_DEPTH) {
            return 1;
        }
        int maxLanes = depth / (8 * Math.min(rows, columns));
        return Integer.highestOneBit(Math.max(2, Math.min(maxLanes, TARGET_TASK_COUNT / tiles)));
    }

    private void sum(boolean blas, Block tile, int lane, DMatrixRMaj[] lanes) {
        try (Kernel kernel = blas ? Blas.acquire() : new EjmlKernel()) {
            sum(kernel, tile, lane, lanes);
        }
    }

    private void sum(Kernel kernel, Block tile, int lane, DMatrixRMaj[] lanes) {
        boolean diagonal = symmetric && tile.row() == tile.column();
        int from = Parallel.boundary(depth, lane, lanes.length);
        int to = Parallel.boundary(depth, lane + 1, lanes.length);
        for (int offset = from; offset < to; offset += TILE_DEPTH) {
            Progress.stopIfInterrupted();
            int count = Math.min(TILE_DEPTH, to - offset);
            Tile left = Tile.of(a, transposeA, new Block(tile.row(), tile.rows(), offset, count));
            if (diagonal) {
                kernel.addSymmetric(left, offset == from);
            } else {
                Tile right = Tile.of(b, transposeB, new Block(offset, count, tile.column(), tile.columns()));
                kernel.add(left, right, offset == from);
            }
        }
        kernel.store(tile.rows(), tile.columns(), lanes[lane], tile.row(), tile.column());
    }

    private static final class EjmlKernel implements Kernel {
        private final DMatrixRMaj left = new DMatrixRMaj(0, 0);
        private final DMatrixRMaj right = new DMatrixRMaj(0, 0);
        private final DMatrixRMaj sum = new DMatrixRMaj(0, 0);
        private final DMatrixRMaj term = new DMatrixRMaj(0, 0);

        @Override
        public void add(Tile a, Tile b, boolean first) {
            add(load(a, left), a.transposed, load(b, right), b.transposed, first);
        }

        @Override
        public void addSymmetric(Tile a, boolean first) {
            add(load(a, left), a.transposed, left, !a.transposed, first);
        }

        private void add(DMatrixRMaj a, boolean transposeA, DMatrixRMaj b, boolean transposeB, boolean first) {
            Products.multiplyInEjml(a, transposeA, b, transposeB, first ? sum : term);
            if (!first) {
                CommonOps_DDRM.addEquals(sum, term);
            }
        }

        private static DMatrixRMaj load(Tile tile, DMatrixRMaj cells) {
            cells.reshape(tile.stored.rows(), tile.stored.columns());
            tile.matrix.copy(tile.stored, cells, 0);
            return cells;
        }

        @Override
        public void store(int rows, int columns, DMatrixRMaj out, int row, int column) {
            CommonOps_DDRM.insert(sum, out, row, column);
        }
    }
}
