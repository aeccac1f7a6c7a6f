package parallax.distribution;

import parallax.distribution.internal.support.Symmetry;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Symmetric positive definite matrices, as L L' for a Cholesky factor L. */
record PositiveDefinite(Dim dim) implements Support.Continuous {
    private CholeskyCovariance factors() {
        return new CholeskyCovariance(dim);
    }

    @Override
    public Shape eventShape() {
        return factors().eventShape();
    }

    @Override
    public Shape freeShape() {
        return factors().freeShape();
    }

    @Override
    public Expr contains(Expr x) {
        Expr symmetric =
                Symmetry.measureAsymmetry(x, dim).equalTo(0).times(x.abs().atMost(Double.MAX_VALUE));
        Expr factorises =
                LinearAlgebra.diagonal(LinearAlgebra.cholesky(x, dim), dim).greaterThan(0);
        return symmetric.min(dim.twin()).times(factorises).min(dim);
    }

    @Override
    public Constrained constrain(Expr free) {
        Constrained factor = factors().constrain(free);
        // L -> L L' has the Jacobian 2^n prod L_ii^(n - i), on top of the L_ii from taking logs.
        Expr powers = Expr.of(dim.size() + 1).minus(Expr.index(dim));
        Expr logJacobian =
                LinearAlgebra.diagonal(factor.value(), dim).log().times(powers).plus(Math.log(2));
        return new Constrained(LinearAlgebra.gram(factor.value(), dim, dim.twin()), logJacobian);
    }

    @Override
    public Expr unconstrain(Expr x) {
        return factors().unconstrain(LinearAlgebra.cholesky(x, dim));
    }

    @Override
    public String toString() {
        return "symmetric and positive definite";
    }
}
