package parallax.numerics.internal.blas;

import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Heap;

/** A matrix that is worked out a block at a time, such as centred data, so that products need no copy of it. */
public interface LazyMatrix {
    /** A rectangle of cells, given by its first row and column and its size. */
    record Block(int row, int rows, int column, int columns) {
        Block transposed() {
            return new Block(/* row= */ column, /* rows= */ columns, /* column= */ row, /* columns= */ rows);
        }
    }

    /** Returns the number of rows. */
    int rows();

    /** Returns the number of columns. */
    int columns();

    /** Writes the block into {@code out}, from its first row and column {@code outColumn}. Safe from any thread. */
    void copy(Block block, DMatrixRMaj out, int outColumn);

    /** Returns the block as a new matrix. */
    default DMatrixRMaj toMatrix(Block block) {
        DMatrixRMaj out = new DMatrixRMaj(block.rows, block.columns);
        copy(block, out, 0);
        return out;
    }

    /** Returns all cells as a new matrix. */
    default DMatrixRMaj toMatrix() {
        Heap.require(
                (double) rows() * columns(),
                "A dense copy of " + rows() + " x " + columns() + " cells",
                "Keep fewer features or samples.");
        return toMatrix(new Block(0, rows(), 0, columns()));
    }

    /** Returns one cell. */
    default double get(int row, int column) {
        return toMatrix(new Block(row, 1, column, 1)).data[0];
    }

    /** Returns the matrix that holds the cells, if they are stored densely. The caller must not change it. */
    default Optional<DMatrixRMaj> findStorage() {
        return Optional.empty();
    }

    /** Returns a view of {@code matrix}. */
    static LazyMatrix of(DMatrixRMaj matrix) {
        return new LazyMatrices.Stored(matrix);
    }

    /** Returns the columns of all parts, which have the same number of rows, as one matrix. */
    static LazyMatrix sideBySide(List<? extends LazyMatrix> parts) {
        return new LazyMatrices.SideBySide(List.copyOf(parts));
    }
}
