package parallax.distribution;

import parallax.distribution.internal.support.LowerTriangle;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Lower triangular matrices whose diagonal is positive, and is sampled as its log. */
record CholeskyCovariance(Dim dim) implements Support.Continuous {
    private LowerTriangle triangle() {
        return new LowerTriangle(dim, true);
    }

    private Expr onDiagonal() {
        return triangle().pack(LinearAlgebra.identity(dim));
    }

    @Override
    public Shape eventShape() {
        return triangle().square();
    }

    @Override
    public Shape freeShape() {
        return triangle().packed();
    }

    @Override
    public Expr contains(Expr x) {
        return triangle().isCholeskyFactor(x).times(Parameter.isFinite(x, eventShape()));
    }

    @Override
    public Constrained constrain(Expr free) {
        return new Constrained(
                triangle().unpack(Expr.where(onDiagonal(), free.exp(), free)), free.onlyWhere(onDiagonal()));
    }

    @Override
    public Expr unconstrain(Expr x) {
        Expr entries = triangle().pack(x);
        return Expr.where(onDiagonal(), entries.log(), entries);
    }

    @Override
    public String toString() {
        return "lower triangular with a positive diagonal";
    }
}
