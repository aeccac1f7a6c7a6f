package parallax.numerics.internal.blas;

import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;

/** The implementations behind {@link LazyMatrix}'s factories. */
final class LazyMatrices {
    private LazyMatrices() {}

    record Stored(DMatrixRMaj matrix) implements LazyMatrix {
        @Override
        public int rows() {
            return matrix.numRows;
        }

        @Override
        public int columns() {
            return matrix.numCols;
        }

        @Override
        public double get(int row, int column) {
            return matrix.get(row, column);
        }

        @Override
        public Optional<DMatrixRMaj> findStorage() {
            return Optional.of(matrix);
        }

        @Override
        public void copy(Block block, DMatrixRMaj out, int outColumn) {
            for (int i = 0; i < block.rows(); i++) {
                int from = (block.row() + i) * matrix.numCols + block.column();
                System.arraycopy(matrix.data, from, out.data, i * out.numCols + outColumn, block.columns());
            }
        }
    }

    record SideBySide(List<LazyMatrix> parts) implements LazyMatrix {
        @Override
        public int rows() {
            return parts.get(0).rows();
        }

        @Override
        public int columns() {
            int columns = 0;
            for (LazyMatrix part : parts) {
                columns += part.columns();
            }
            return columns;
        }

        @Override
        public void copy(Block block, DMatrixRMaj out, int outColumn) {
            int start = 0;
            for (LazyMatrix part : parts) {
                int from = Math.max(start, block.column());
                int to = Math.min(start + part.columns(), block.column() + block.columns());
                if (from < to) {
                    Block overlap = new Block(block.row(), block.rows(), from - start, to - from);
                    part.copy(overlap, out, outColumn + from - block.column());
                }
                start += part.columns();
            }
        }
    }
}
