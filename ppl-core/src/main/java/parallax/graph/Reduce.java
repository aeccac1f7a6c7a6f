package parallax.graph;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import parallax.numerics.Randomness;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.SparseCells;
import parallax.tensor.Tensor;

/** Combines the cells along some dimensions, which the result lacks. */
public record Reduce(Kind kind, Shape over) implements Op {
    /** How cells combine. */
    public enum Kind {
        /** Their sum. */
        SUM,
        /** The largest. */
        MAX;

        /** The result for no cells. */
        public double identity() {
            return this == SUM ? 0 : Double.NEGATIVE_INFINITY;
        }
    }

    /** Sums {@code x} along {@code over}, as if it were repeated along any of those dimensions that it lacks. */
    public static Expr total(Expr x, Shape over) {
        Expr sum = new Reduce(Kind.SUM, x.shape().sharedWith(over)).applyTo(List.of(x));
        return sum.times(over.without(x.shape()).cells());
    }

    @Override
    public String name() {
        return kind.name().toLowerCase(Locale.ROOT) + over;
    }

    @Override
    public Shape actsOn() {
        return over;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        Expr x = args.get(0).requiring(over);
        Shape shape = x.shape().without(over);
        if (over.isScalar()) {
            return x;
        } else if (over.cells() == 0) {
            return Expr.fill(kind.identity(), shape);
        } else if (x.op() instanceof Leaf.Fill fill) {
            return Expr.fill(kind == Kind.SUM ? fill.value() * over.cells() : fill.value(), shape);
        }
        return Expr.node(this, args, shape);
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        Tensor x = args.get(0);
        SparseCells sparse = x.findSparseCells().orElse(null);
        if (sparse != null && kind == Kind.SUM && over.contains(x.shape().get(0))) {
            return evaluate(List.of(Tensor.wrap(Shape.of(x.shape().get(1)), sparse.sumColumns())), shape, randomness);
        }
        int[] targets = Layout.packed(0, shape).positions(x.shape());
        double[] result = new double[shape.size()];
        Arrays.fill(result, kind.identity());
        for (int cell = 0; cell < targets.length; cell++) {
            double before = result[targets[cell]];
            result[targets[cell]] = kind == Kind.SUM ? before + x.cell(cell) : Math.max(before, x.cell(cell));
        }
        return Tensor.wrap(shape, result);
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        if (kind == Kind.SUM) {
            return argument -> gradient;
        }
        Expr isMaximum = node.arg(0).equalTo(node);
        return argument -> gradient.dividedBy(isMaximum.sum(over)).onlyWhere(isMaximum);
    }
}
