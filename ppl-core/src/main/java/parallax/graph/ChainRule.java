package parallax.graph;

import parallax.tensor.Shape;

/** How differentiation multiplies a gradient by a local derivative. The two rules differ only where IEEE gives NaN. */
public enum ChainRule {
    /** IEEE products, which the compiler can reorder, vectorise and hand to BLAS. 0 times infinity is NaN. */
    IEEE,

    /**
     * A factor of 0 gives 0, even if the other is infinite or NaN: either the result does not depend on the node, as for
     * a term of minus infinity in a log-sum-exp, or the node does not depend on the input, as for {@code p * 0} under a
     * square root.
     */
    ABSORBING_ZERO;

    /** The product of each pair of cells. */
    Expr multiply(Expr gradient, Expr derivative) {
        return this == IEEE ? gradient.times(derivative) : Functions.ABSORBING_MULTIPLY.apply(gradient, derivative);
    }

    /** The sum of such products along {@code over}, without storing them. */
    Expr contract(Expr gradient, Expr derivative, Shape over) {
        if (this == IEEE) {
            return Dot.contract(gradient, derivative, over);
        }
        Expr nonFiniteCount = countNonFiniteProducts(gradient, derivative, over)
                .plus(countNonFiniteProducts(derivative, gradient, over));
        return Dot.contract(gradient.onlyWhere(isFinite(gradient)), derivative.onlyWhere(isFinite(derivative)), over)
                .plus(Expr.of(Double.NaN).onlyWhere(nonFiniteCount));
    }

    /** The gradient for an operation's input, with 0 in each block whose {@code outputGradient} is 0 throughout. */
    Expr maskUnusedBlocks(Expr inputGradient, Expr outputGradient, Shape outputBlock) {
        if (this == IEEE) {
            return inputGradient;
        }
        Expr norm = outputGradient.abs().sum(outputBlock);
        return inputGradient.onlyWhere(norm.sum(norm.shape().without(inputGradient.shape())));
    }

    /** Counts the products in which {@code first} is not finite and {@code second} is not 0. */
    private static Expr countNonFiniteProducts(Expr first, Expr second, Shape over) {
        Expr nonFinite = isFinite(first).complement();
        return nonFinite.isAll(0)
                ? Expr.of(0)
                : Dot.contract(nonFinite, second.equalTo(0).complement(), over);
    }

    private static Expr isFinite(Expr x) {
        return x.abs().atMost(Double.MAX_VALUE);
    }
}
