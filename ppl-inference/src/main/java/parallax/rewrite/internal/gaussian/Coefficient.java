package parallax.rewrite.internal.gaussian;

import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Leaf;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Shape;

/**
 * A product of known numbers and a value that depends on unknowns. They stay apart so that sums over the data are done once, and so
 * that the known zeros give the pattern of a sparse matrix. Either factor lacks the dimensions along which it is constant.
 */
record Coefficient(Expr known, Expr unknown) {
    /** The one node that stands for the absence of a factor, so that known coefficients can be collected by it. */
    private static final Expr UNIT = Expr.of(1);

    static final Coefficient ONE = new Coefficient(UNIT, UNIT);

    /** Bounds the known arrays that a product may create. */
    private static final double MAX_CELLS = 2e7;

    private static final int MAX_DEPTH = 8;

    Coefficient {
        if (unknown.isConstant()) {
            known = known.times(unknown);
            unknown = UNIT;
        }
        known = shrink(known);
    }

    static Coefficient of(Expr value) {
        return split(value, MAX_DEPTH);
    }

    private static Coefficient split(Expr value, int depth) {
        if (value.isConstant()) {
            return new Coefficient(replaceNaN(value), UNIT);
        } else if (depth > 0 && value.is(Functions.ADD) && value.arg(1).isAll(0)) {
            return split(value.arg(0), depth - 1);
        } else if (depth > 0 && value.is(Functions.MASK) && value.arg(1).isConstant()) {
            return split(value.arg(0), depth - 1).mask(value.arg(1));
        } else if (depth > 0 && value.is(Functions.MULTIPLY)) {
            Coefficient left = split(value.arg(0), depth - 1);
            Coefficient right = split(value.arg(1), depth - 1);
            return new Coefficient(left.known.times(right.known), left.unknown.times(right.unknown));
        }
        return new Coefficient(UNIT, value);
    }

    /** 0 in place of NaN, which a covariate may be in a row without data. In any other row, the density itself is NaN. */
    static Expr replaceNaN(Expr known) {
        return known.onlyWhere(known.equalTo(known));
    }

    /** One number needs no dimensions. */
    static Expr shrink(Expr value) {
        return value.op() instanceof Leaf.Fill fill && !value.shape().isScalar() ? Expr.of(fill.value()) : value;
    }

    /** Declines a computation over too many cells. */
    static void requireSize(Shape shape) throws RewriteNotApplicableException {
        if (shape.cells() > MAX_CELLS) {
            throw new RewriteNotApplicableException(
                    "its precision matrix would take an array of " + (long) shape.cells() + " cells");
        }
    }

    Shape getShape() {
        return known.shape().with(unknown.shape());
    }

    Coefficient mask(Expr condition) {
        return new Coefficient(known.onlyWhere(condition), unknown);
    }

    Coefficient map(UnaryOperator<Expr> function) {
        return new Coefficient(function.apply(known), function.apply(unknown));
    }

    Coefficient times(Coefficient other) throws RewriteNotApplicableException {
        return contract(other, Shape.SCALAR);
    }

    /** The sum of the products with {@code other} along {@code over}, which counts the dimensions that both lack. */
    Coefficient contract(Coefficient other, Shape over) throws RewriteNotApplicableException {
        Shape unknownShape = unknown.shape().with(other.unknown.shape());
        Shape deferred = over.sharedWith(unknownShape);
        requireSize(known.shape().with(other.known.shape()).without(over.without(deferred)));
        Expr product = shrink(Dot.contract(known, other.known, over.without(deferred)));
        if (product.shape().sharedWith(deferred).isScalar()) {
            return new Coefficient(product, Dot.contract(unknown, other.unknown, deferred));
        }
        Expr left = maskUnused(unknown, product);
        Expr right = maskUnused(other.unknown, product);
        Expr sum = Stream.of(
                        List.of(left, right, product), List.of(left, product, right), List.of(right, product, left))
                .min(Comparator.comparingDouble(
                        factors -> Expr.spanOf(factors.subList(0, 2)).cells()))
                .map(factors -> Dot.contract(factors.get(0).times(factors.get(1)), factors.get(2), deferred))
                .orElseThrow();
        return new Coefficient(findUsed(product, product.shape().without(deferred)), sum);
    }

    /** A value may be NaN where all of its weights are 0. */
    private static Expr maskUnused(Expr value, Expr weights) {
        return value.isConstant() ? value : value.onlyWhere(findUsed(weights, value.shape()));
    }

    /** 1 for each cell of {@code kept} with any weight that is not 0. */
    private static Expr findUsed(Expr weights, Shape kept) {
        return weights.abs().sum(weights.shape().without(kept)).greaterThan(0);
    }
}
