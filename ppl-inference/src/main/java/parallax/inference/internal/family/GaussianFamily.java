package parallax.inference.internal.family;

import parallax.distribution.Normal;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;

/** Normal distributions with a full covariance within each block. */
public record GaussianFamily() implements GaussianMomentsFamily {

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        return messages.findRowWeights()
                .flatMap(weights -> weights.solve(messages.to(Statistic.VALUE)))
                .<VariationalFactor>map(solution -> new GaussianFactor(
                        node,
                        solution.means(),
                        solution.covariances(),
                        computeEntropy(node, solution.logDeterminants())))
                .orElseGet(() -> fitDense(node, messages));
    }

    private static VariationalFactor fitDense(Node node, Messages messages) {
        DenseArray covariance = messages.to(Statistic.SQUARE);
        double logDeterminants =
                BatchedMatrices.invertWeights(covariance, node.block().size());
        double copies = node.plates().cells()
                / Math.max(1, covariance.span(0, node.plates().rank()));
        DenseArray mean = GaussianFactor.times(node, covariance, messages.to(Statistic.VALUE));
        return new GaussianFactor(node, mean, covariance, computeEntropy(node, copies * logDeterminants));
    }

    /** The entropy of a node whose blocks' covariance matrices have this sum of log determinants. */
    public static double computeEntropy(Node node, double logDeterminants) {
        return (logDeterminants + node.shape().cells() * (1 + Normal.LOG_TWO_PI)) / 2;
    }

    /** A flat prior gives no start, so that is a standard normal one. */
    @Override
    public VariationalFactor start(Node node, Messages prior) {
        VariationalFactor start = fit(node, prior, Expectations.NONE);
        return Double.isFinite(start.entropy())
                ? start
                : GaussianFactor.around(node, DenseArray.zeros(node.sizes(Statistic.VALUE)), 1);
    }
}
