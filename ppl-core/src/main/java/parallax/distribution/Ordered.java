package parallax.distribution;

import parallax.graph.Expr;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Increasing vectors: a first entry, and then the logs of successive differences. */
record Ordered(Dim dim, boolean positive) implements Support.Continuous {
    @Override
    public Shape eventShape() {
        return Shape.of(dim);
    }

    /** 1 at each entry that must exceed its predecessor, or 0 for the first entry of a positive vector. */
    private Expr isIncrement() {
        return Expr.index(dim).atLeast(positive ? 0 : 1);
    }

    /** Each entry less the one before it, the first less 0. */
    Expr computeDifferences(Expr x) {
        Expr position = Expr.index(dim);
        return x.minus(x.take(dim, position.minus(1).max(0)).onlyWhere(position));
    }

    @Override
    public Expr contains(Expr x) {
        return computeDifferences(x)
                .greaterThan(0)
                .max(isIncrement().complement())
                .min(dim)
                .times(Parameter.isFinite(x, eventShape()));
    }

    @Override
    public Constrained constrain(Expr free) {
        return new Constrained(
                Expr.where(isIncrement(), free.exp(), free).cumulativeSum(dim), free.onlyWhere(isIncrement()));
    }

    @Override
    public Expr unconstrain(Expr x) {
        return Expr.where(isIncrement(), computeDifferences(x).log(), x);
    }

    @Override
    public String toString() {
        return (positive ? "positive and " : "") + "increasing along \"" + dim.name() + "\"";
    }
}
