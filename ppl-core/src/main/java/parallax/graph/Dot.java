package parallax.graph;

import java.util.List;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Multiplies two values and sums along dimensions that both have, without storing the product. */
public record Dot(Shape over) implements Op {
    /** The sum of {@code a * b} along {@code over}, where either may lack some of those dimensions. */
    public static Expr contract(Expr a, Expr b, Shape over) {
        Shape shared = over.sharedWith(a.shape()).sharedWith(b.shape());
        Shape onlyInB = over.sharedWith(b.shape()).without(shared);
        Expr left = Reduce.total(a, over.without(shared).without(onlyInB));
        return new Dot(shared).applyTo(List.of(left, b.sum(onlyInB)));
    }

    /** This contraction of arguments with the given shapes, as a batch of matrix products. */
    public MatrixProduct asMatrixProduct(Shape left, Shape right) {
        return new MatrixProduct(left.without(right), over, right.without(left), false, false);
    }

    @Override
    public String name() {
        return "dot" + over;
    }

    @Override
    public Shape actsOn() {
        return over;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        Expr a = args.get(0).requiring(over);
        Expr b = args.get(1).requiring(over);
        if (over.isScalar() || over.cells() == 0) {
            return a.times(b).sum(over);
        }
        return Expr.node(this, args, Expr.spanOf(args).without(over));
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        MatrixProduct product = asMatrixProduct(args.get(0).shape(), args.get(1).shape());
        return new Blockwise(product).evaluate(args, shape, randomness);
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        return argument -> {
            Expr other = node.arg(1 - argument);
            // Covariates may be NaN in a row that has no data.
            Expr used = other.isConstant() ? other.onlyWhere(Gradients.inUse(gradient, other.shape())) : other;
            return rule.contract(
                    gradient, used, node.shape().without(node.arg(argument).shape()));
        };
    }
}
