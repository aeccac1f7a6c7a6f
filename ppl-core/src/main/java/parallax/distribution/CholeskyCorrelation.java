package parallax.distribution;

import parallax.distribution.internal.support.LowerTriangle;
import parallax.distribution.internal.support.Tolerances;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Lower triangular matrices with rows of length 1, from partial correlations (Lewandowski, Kurowicka and Joe 2009). */
record CholeskyCorrelation(Dim dim) implements Support.Continuous {
    private LowerTriangle triangle() {
        return new LowerTriangle(dim, false);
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
        Expr worstLength = x.square().sum(dim.twin()).minus(1).abs().max(dim);
        return triangle().isCholeskyFactor(x).times(worstLength.atMost(Tolerances.CONSTRAINT));
    }

    @Override
    public Constrained constrain(Expr free) {
        // log(1 - tanh(u)^2), which stays finite where tanh rounds to 1.
        Expr logUnused = free.plus(Math.log(2)).minus(free.times(2).softplus()).times(2);
        Expr logLeft = States.scan(dim.twin(), Expr.of(0), triangle().unpack(logUnused)::plus)
                .before();
        Expr shares = triangle().unpack(free.tanh()).plus(LinearAlgebra.identity(dim));
        Expr logLength = logLeft.times(0.5);
        return new Constrained(
                shares.times(logLength.exp()), logUnused.plus(triangle().pack(logLength)));
    }

    @Override
    public Expr unconstrain(Expr x) {
        // atanh(entry / length from the entry on), in a form that keeps its digits when the rest of the row is tiny.
        Expr next = Expr.index(dim.twin()).plus(1).min(dim.size() - 1);
        Expr rest = triangle().pack(Simplex.remaining(x.square(), dim.twin()).take(dim.twin(), next));
        return Quantiles.odd(
                triangle().pack(x),
                size -> size.plus(size.square().plus(rest).sqrt())
                        .dividedBy(rest.sqrt())
                        .log());
    }

    @Override
    public String toString() {
        return "the Cholesky factor of a correlation matrix";
    }
}
