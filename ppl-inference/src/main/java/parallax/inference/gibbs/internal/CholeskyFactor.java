package parallax.inference.gibbs.internal;

import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The Cholesky factor L of a batch of precision matrices along a dimension, for solves. */
final class CholeskyFactor {
    /** A batch of matrices up to this size is factorised entry by entry, which compiles to a few loops over the whole batch. */
    private static final int MAX_UNROLLED_SIZE = 8;

    private final Dim dim;
    private final @Nullable Expr matrix;

    /** The lower triangle, with reciprocals on the diagonal, if there is no {@link #matrix}. */
    private final Expr[][] entries;

    CholeskyFactor(Expr precision, Dim dim) {
        this.dim = dim;
        Expr square = precision.expand(Shape.of(dim, dim.twin()));
        boolean isUnrolled = dim.size() <= MAX_UNROLLED_SIZE && square.shape().rank() > 2;
        matrix = isUnrolled ? null : LinearAlgebra.cholesky(square, dim);
        entries = new Expr[isUnrolled ? dim.size() : 0][dim.size()];
        for (int row = 0; row < entries.length; row++) {
            for (int column = 0; column <= row; column++) {
                Expr entry = square.at(dim, row).at(dim.twin(), column);
                for (int inner = 0; inner < column; inner++) {
                    entry = entry.minus(entries[row][inner].times(entries[column][inner]));
                }
                entries[row][column] = row == column ? entry.pow(-0.5) : entry.times(entries[column][column]);
            }
        }
    }

    /** The x with L x = b. */
    Expr solve(Expr b) {
        Expr vectors = b.expand(Shape.of(dim));
        return matrix == null ? substitute(vectors, false) : LinearAlgebra.solveLower(matrix, vectors, dim);
    }

    /** The x with L' x = b. */
    Expr solveTransposed(Expr b) {
        Expr vectors = b.expand(Shape.of(dim));
        return matrix == null ? substitute(vectors, true) : LinearAlgebra.solveLowerTransposed(matrix, vectors, dim);
    }

    private Expr substitute(Expr b, boolean isTransposed) {
        Expr[] solution = new Expr[dim.size()];
        for (int step = 0; step < solution.length; step++) {
            int row = isTransposed ? solution.length - 1 - step : step;
            Expr remainder = b.at(dim, row);
            for (int earlier = 0; earlier < step; earlier++) {
                int column = isTransposed ? solution.length - 1 - earlier : earlier;
                remainder =
                        remainder.minus(solution[column].times(entries[Math.max(row, column)][Math.min(row, column)]));
            }
            solution[row] = remainder.times(entries[row][row]);
        }
        return Expr.stack(dim, solution);
    }
}
