package parallax.inference.meanfield.internal.structured;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.distribution.Truncated;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PositiveNormal;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.tensor.Dim;

/** Independent normal distributions that are truncated to positive values. Other nodes see their moments, which also identify them. */
public record PositiveNormalFamily() implements JointFamily, GaussianMomentsFamily {
    /** The cells of a block interact, and a pass over them costs far less than their messages. */
    private static final int PASS_COUNT = 3;

    @Override
    public String describe(Node node, Elbo elbo) {
        return "took each cell of \"" + node.name() + "\" as normal, truncated at 0";
    }

    @Override
    public List<Integer> getDependents() {
        return List.of();
    }

    @Override
    public VariationalPosterior initialize(Node node, Elbo elbo, VariationalPosterior approximation) {
        return approximation;
    }

    @Override
    public VariationalPosterior update(Node node, Elbo elbo, VariationalPosterior approximation, double stepSize) {
        int k = node.block().size();
        double[] linear = elbo.message(node.id(), Statistic.VALUE, approximation).cells;
        double[] quadratic =
                elbo.message(node.id(), Statistic.SQUARE, approximation).broadcast(node.sizes(Statistic.SQUARE)).cells;
        GaussianFactor before = approximation.gaussian(node.id());
        PositiveNormal[] previous = stepSize < 1 ? matchMoments(before) : null;
        DenseArray mean = before.mean().map(cell -> cell);
        DenseArray covariance = DenseArray.zeros(node.sizes(Statistic.SQUARE));
        double entropy = 0;
        for (int pass = 1; pass <= PASS_COUNT; pass++) {
            for (int cell = 0; cell < linear.length; cell++) {
                int index = cell % k;
                int first = cell - index;
                double precision = -2 * quadratic[cell * k + index];
                double shift = linear[cell];
                for (int other = 0; other < k; other++) {
                    double weight = quadratic[cell * k + other] + quadratic[(first + other) * k + index];
                    shift += other == index ? 0 : weight * mean.cells[first + other];
                }
                if (previous != null && previous[cell].scale() > 0) {
                    double retained = (1 - stepSize) / Math.pow(previous[cell].scale(), 2);
                    precision = stepSize * precision + retained;
                    shift = stepSize * shift + retained * previous[cell].location();
                }
                PositiveNormal fitted = PositiveNormal.of(shift / precision, 1 / Math.sqrt(precision));
                mean.cells[cell] = fitted.mean();
                covariance.cells[cell * k + index] = fitted.variance();
                entropy += pass == PASS_COUNT ? fitted.computeEntropy() : 0;
            }
        }
        return approximation.with(node.id(), new GaussianFactor(node, mean, covariance, entropy));
    }

    @Override
    public Optional<VariationalFactor.Marginal> findMarginal(
            int id,
            Node node,
            VariationalPosterior approximation,
            Noise noise,
            IntFunction<VariationalFactor.Marginal> marginals) {
        GaussianFactor moments = approximation.gaussian(id);
        PositiveNormal[] cells = matchMoments(moments);
        List<Dim> dims = node.shape().dims();
        Expr location = moments.mean().generate(cell -> cells[cell].location()).over(dims);
        Expr scale = moments.mean().generate(cell -> cells[cell].scale()).over(dims);
        return Optional.of(new VariationalFactor.Marginal(
                Truncated.atLeast(Normal.meanSd(location, scale), 0).draw(noise),
                moments.mean().over(dims),
                moments.computeVariances().over(dims)));
    }

    private static PositiveNormal[] matchMoments(GaussianFactor moments) {
        double[] means = moments.mean().cells;
        double[] variances = moments.computeVariances().broadcast(moments.mean().sizes).cells;
        return IntStream.range(0, means.length)
                .mapToObj(cell -> PositiveNormal.matchMoments(means[cell], variances[cell]))
                .toArray(PositiveNormal[]::new);
    }
}
