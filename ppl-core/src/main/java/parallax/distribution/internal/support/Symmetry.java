package parallax.distribution.internal.support;

import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;

/** Tests that a matrix is symmetric, which its Cholesky factorisation assumes, since it reads one triangle only. */
public final class Symmetry {
    private Symmetry() {}

    /** The matrix less its transpose where that exceeds the rounding of a saved matrix, and 0 elsewhere or for NaN. */
    public static Expr measureAsymmetry(Expr matrix, Dim dim) {
        Expr sd = LinearAlgebra.diagonal(matrix, dim).abs().sqrt();
        Expr tolerance = sd.times(LinearAlgebra.transpose(sd, dim)).times(Tolerances.CONSTRAINT);
        Expr difference = matrix.minus(LinearAlgebra.transpose(matrix, dim));
        return difference.onlyWhere(difference.abs().greaterThan(tolerance));
    }

    /** Refuses a known matrix that is not symmetric, for a density that is used outside a site. */
    public static void requireIfKnown(String name, Expr matrix, Dim dim) {
        if (matrix.isConstant() && !measureAsymmetry(matrix, dim).abs().isAll(0)) {
            throw new BadInputException("The " + name + " is " + matrix.value() + ", but must be symmetric.");
        }
    }
}
