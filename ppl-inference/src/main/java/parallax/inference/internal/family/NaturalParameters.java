package parallax.inference.internal.family;

import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.numerics.internal.Vectors;

/**
 * The messages from which a Gaussian variational factor would follow. They hold NaN if it has none, as a point mass does.
 *
 * @param linear the weights of the value
 * @param quadratic the weights of the square, with size 1 along plates where nothing varies
 */
public record NaturalParameters(Node node, DenseArray linear, DenseArray quadratic) {
    public static NaturalParameters of(GaussianFactor factor) {
        return of(
                factor.node(),
                factor.mean(),
                BatchedMatrices.invert(
                        factor.covariance(), factor.node().block().size()));
    }

    public static NaturalParameters of(Node node, DenseArray mean, DenseArray precision) {
        return new NaturalParameters(
                node, GaussianFactor.times(node, precision, mean), precision.map(cell -> -cell / 2));
    }

    /** These parameters moved {@code stepSize} of the way to {@code target}, or all of it if they are not finite. */
    public Family.Messages stepTowards(Family.Messages target, double stepSize) {
        if (!Double.isFinite(Vectors.sum(linear.cells))) {
            return target;
        }
        return statistic -> {
            double[] from = (statistic == Statistic.VALUE ? linear : quadratic).broadcast(node.sizes(statistic)).cells;
            DenseArray to = target.to(statistic).broadcast(node.sizes(statistic));
            return to.generate(cell -> from[cell] + stepSize * (to.cells[cell] - from[cell]));
        };
    }
}
