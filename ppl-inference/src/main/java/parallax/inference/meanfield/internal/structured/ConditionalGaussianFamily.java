package parallax.inference.meanfield.internal.structured;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The family of a row's Gaussian latents given the row's categorical choice, which makes the approximation q(choice) q(latents | choice).
 * The node's last plate runs over the outcomes, and every term weights it by their probabilities.
 *
 * @param rows the plates of the choice
 * @param entropyId a node that holds the entropy under each outcome. A term weights that too, so the choice's own update is the joint optimum
 */
public record ConditionalGaussianFamily(int choiceId, Shape rows, int entropyId)
        implements JointFamily, GaussianMomentsFamily {
    @Override
    public boolean isConditional() {
        return true;
    }

    @Override
    public String describe(Node node, Elbo elbo) {
        return "fitted \"" + node.name() + "\" given each outcome of \""
                + elbo.node(choiceId).name() + '"';
    }

    @Override
    public List<Integer> getDependents() {
        return List.of(entropyId);
    }

    @Override
    public double[] countCells(Node node, Dim dim, Elbo elbo, VariationalPosterior approximation) {
        return Vectors.filled(
                dim.size(),
                node.shape().without(Shape.of(dim, getOutcome(node))).cells());
    }

    private static Dim getOutcome(Node node) {
        return node.plates().get(node.plates().rank() - 1);
    }

    /** The approximation under which the node's messages are those given each outcome, whatever its probability. */
    public VariationalPosterior removeWeights(Elbo elbo, VariationalPosterior approximation) {
        int[] sizes = new int[elbo.node(choiceId).shape().rank()];
        Arrays.fill(sizes, 1);
        return approximation.with(
                choiceId, Expectations.provisional(Map.of(Statistic.VALUE, DenseArray.known(sizes, new double[] {1}))));
    }

    @Override
    public VariationalPosterior update(Node node, Elbo elbo, VariationalPosterior approximation, double stepSize) {
        Messages messages = elbo.getMessages(node, removeWeights(elbo, approximation));
        GaussianFactor fitted = (GaussianFactor) new GaussianFamily().fit(node, messages, approximation.get(node.id()));
        int k = node.block().size();
        if (!Double.isFinite(fitted.entropy())) {
            return approximation.with(node.id(), fitted);
        }
        double[] roots = BatchedMatrices.roots(fitted.covariance(), k);
        DenseArray entropies = DenseArray.zeros(
                        Arrays.copyOf(fitted.covariance().sizes, node.plates().rank()))
                .generate(block -> IntStream.range(0, k)
                        .mapToDouble(i -> Math.log(roots[(block * k + i) * k + i]) + (1 + Normal.LOG_TWO_PI) / 2)
                        .sum());
        return withEntropies(entropies, approximation.with(node.id(), fitted.withEntropy(0)));
    }

    @Override
    public VariationalFactor start(Node node, Messages prior) {
        return new GaussianFamily().start(node, prior);
    }

    @Override
    public VariationalPosterior initialize(Node node, Elbo elbo, VariationalPosterior approximation) {
        return withEntropies(DenseArray.zeros(elbo.node(entropyId).sizes(Statistic.VALUE)), approximation);
    }

    private VariationalPosterior withEntropies(DenseArray entropies, VariationalPosterior approximation) {
        return approximation.with(entropyId, Expectations.auxiliary(Map.of(Statistic.VALUE, entropies), 0));
    }

    @Override
    public Optional<VariationalFactor.Marginal> findMarginal(
            int id,
            Node node,
            VariationalPosterior approximation,
            Noise noise,
            IntFunction<VariationalFactor.Marginal> marginals) {
        VariationalFactor.Marginal given = approximation.get(id).marginal(noise);
        Dim outcome = getOutcome(node);
        Expr weights = approximation
                .get(choiceId)
                .expected(Statistic.VALUE)
                .over(rows.with(outcome).dims());
        Expr mean = weights.dot(given.mean().expand(Shape.of(outcome)), outcome);
        return Optional.of(new VariationalFactor.Marginal(
                given.draw().take(outcome, marginals.apply(choiceId).draw()),
                mean,
                weights.dot(given.variance().plus(given.mean().minus(mean).square()), outcome)));
    }
}
