package parallax.graph;

import java.util.List;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Linear algebra on expressions. A square matrix over {@code dim} has its rows along {@code dim} and its columns along
 * {@code dim.twin()}; a vector lies along {@code dim}. Any further dimension makes a batch.
 */
public final class LinearAlgebra {
    private LinearAlgebra() {}

    /** The identity matrix. */
    public static Expr identity(Dim dim) {
        return Expr.index(dim).equalTo(Expr.index(dim.twin()));
    }

    /** The diagonal matrix with these entries. */
    public static Expr diagonalMatrix(Expr entries, Dim dim) {
        return entries.onlyWhere(identity(dim));
    }

    /** The diagonal of a matrix, as a vector. */
    public static Expr diagonal(Expr matrix, Dim dim) {
        return matrix.requiring(Shape.of(dim)).take(dim.twin(), Expr.index(dim));
    }

    /** The transpose of a matrix. A vector becomes a row, along the twin. */
    public static Expr transpose(Expr matrix, Dim dim) {
        return matrix.shape().contains(dim.twin())
                ? Indexing.take(matrix, Shape.of(dim, dim.twin()), List.of(Expr.index(dim.twin()), Expr.index(dim)))
                : matrix.rename(dim, dim.twin());
    }

    /** The product of a matrix with a vector or another matrix. */
    public static Expr multiply(Expr matrix, Expr right, Dim dim) {
        Dim inner = Indexing.spare(dim, matrix.shape().with(right.shape()));
        return matrix.rename(dim.twin(), inner).dot(right.rename(dim, inner), inner);
    }

    /** The matrix over {@code dim} whose entries are products of two rows of {@code factor}, summed along {@code over}. */
    public static Expr gram(Expr factor, Dim dim, Dim over) {
        Dim inner = Indexing.spare(over, factor.shape());
        Expr rows = factor.rename(over, inner);
        return rows.dot(rows.rename(dim, dim.twin()), inner);
    }

    /** The lower triangular L with L L' equal to a symmetric matrix. It is NaN unless that is positive definite. */
    public static Expr cholesky(Expr matrix, Dim dim) {
        return dim.size() == 1 ? matrix.requiring(Shape.of(dim, dim.twin())).sqrt() : new Cholesky(dim).apply(matrix);
    }

    /** The x with L x = b, for lower triangular L. */
    public static Expr solveLower(Expr lower, Expr b, Dim dim) {
        return solveTriangular(lower, b, dim, false);
    }

    /** The x with L' x = b, for lower triangular L. */
    public static Expr solveLowerTransposed(Expr lower, Expr b, Dim dim) {
        return solveTriangular(lower, b, dim, true);
    }

    private static Expr solveTriangular(Expr lower, Expr b, Dim dim, boolean transposed) {
        return dim.size() == 1
                ? b.requiring(Shape.of(dim)).dividedBy(diagonal(lower, dim))
                : new TriangularSolve(dim, transposed, Shape.SCALAR).apply(lower, b);
    }

    /** The x with A x = b, for symmetric positive definite A. */
    public static Expr solvePositiveDefinite(Expr matrix, Expr b, Dim dim) {
        Expr lower = cholesky(matrix, dim);
        return solveLowerTransposed(lower, solveLower(lower, b, dim), dim);
    }

    /** The log determinant of L L', for lower triangular L. */
    public static Expr logDeterminantOfGram(Expr lower, Dim dim) {
        return diagonal(lower, dim).log().sum(dim).times(2);
    }

    /** The inverse of any square matrix. It is NaN if the matrix is singular. */
    public static Expr inverse(Expr matrix, Dim dim) {
        return new LuOperation(dim, LuOperation.Result.INVERSE).apply(matrix);
    }

    /** The x with A x = b, for any invertible A. */
    public static Expr solve(Expr matrix, Expr b, Dim dim) {
        return multiply(inverse(matrix, dim), b, dim);
    }

    /** The log of the absolute determinant of any square matrix. */
    public static Expr logDeterminant(Expr matrix, Dim dim) {
        return new LuOperation(dim, LuOperation.Result.LOG_DETERMINANT).apply(matrix);
    }
}
