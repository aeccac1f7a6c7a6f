package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.support.Tolerances;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Probability vectors, by breaking a stick. Zeros map to equal probabilities. */
record Simplex(Dim dim) implements Support.Continuous {
    @Override
    public Shape eventShape() {
        return Shape.of(dim);
    }

    private Dim breaks() {
        return Dim.of(dim.name() + " break", dim.size() - 1);
    }

    private Expr logPiecesLeft() {
        return Expr.of(dim.size() - 1).minus(Expr.index(breaks())).log();
    }

    @Override
    public Shape freeShape() {
        return Shape.of(breaks());
    }

    @Override
    public Expr contains(Expr x) {
        return x.min(dim).atLeast(0).times(x.sum(dim).minus(1).abs().atMost(Tolerances.CONSTRAINT));
    }

    @Override
    public Constrained constrain(Expr free) {
        Expr logOdds = free.minus(logPiecesLeft());
        Expr logKept = logOdds.softplus().negate();
        States logStick = States.scan(breaks(), Expr.of(0), logKept::plus);
        Expr logPieces = logStick.after().plus(logOdds);
        Expr logAll = Indexing.join(dim, List.of(logPieces, logStick.last()), List.of(freeShape(), Shape.SCALAR));
        return new Constrained(logAll.exp(), logAll);
    }

    @Override
    public Expr unconstrain(Expr x) {
        Expr logLeft = remaining(x, dim).slice(dim, 1, breaks()).log();
        return x.slice(dim, 0, breaks()).log().minus(logLeft).plus(logPiecesLeft());
    }

    /** The sum of each entry and those after it. Unlike 1 less the others, it keeps its digits when it is small. */
    static Expr remaining(Expr x, Dim dim) {
        Expr reversed = Indexing.ramp(dim.size() - 1, -1, dim);
        return x.take(dim, reversed).cumulativeSum(dim).take(dim, reversed);
    }

    @Override
    public String toString() {
        return "probabilities that sum to 1 along \"" + dim.name() + "\"";
    }
}
