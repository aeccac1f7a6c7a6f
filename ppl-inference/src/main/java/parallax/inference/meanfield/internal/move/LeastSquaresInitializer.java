package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.Progress;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.structured.ConditionalGaussianFamily;
import parallax.numerics.internal.Vectors;

/**
 * Initialises the products that no SVD serves by alternating least squares. From a random start, variational updates would find the
 * variances larger than the means, and shrink every factor to zero.
 */
record LeastSquaresInitializer(Elbo elbo, UniformRandomProvider random) {
    private static final int ITERATIONS = 10;
    private static final int RESCALINGS = 3;

    /** This share of the mean precision keeps spare factors finite. */
    private static final double RIDGE = 0.01;

    /** The variance of the scores over their mean square. It keeps the first estimate of the noise away from zero. */
    private static final double SCORE_VARIANCE = 0.05;

    /** The approximation with the members of the {@code products} fitted to what the {@code others} leave unexplained, and these refitted. */
    VariationalPosterior fitProducts(List<FactorProduct> products, List<Node> others, VariationalPosterior start) {
        List<Node> members = products.stream()
                .flatMap(product -> product.listMembers().stream())
                .distinct()
                .map(elbo::node)
                .toList();
        ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
        VariationalPosterior approximation = start;
        for (Node member : members) {
            DenseArray mean = DenseArray.zeros(member.sizes(Statistic.VALUE)).map(zero -> normal.sample());
            approximation = elbo.assign(GaussianFactor.around(member, mean, 0), approximation);
        }
        Set<String> priors = FactorProduct.listGaussianNodes(
                        members.stream().map(Node::id).toList(), elbo)
                .stream()
                .map(Node::name)
                .collect(Collectors.toSet());
        Elbo likelihood = elbo.only(term -> !priors.contains(term.site().name()));
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            Progress.stopIfInterrupted();
            for (Node member : members) {
                approximation = elbo.assign(solve(member, likelihood, approximation), approximation);
            }
        }
        for (int round = 0; round < RESCALINGS; round++) {
            for (FactorProduct product : products) {
                approximation = elbo.update(product.findRelevances(elbo), approximation);
                for (ScaleMove move : ScaleMove.findAll(product, elbo)) {
                    approximation = move.rescale(elbo, approximation);
                }
            }
        }
        DenseArray scores = approximation.gaussian(members.get(0).id()).mean();
        double variance = SCORE_VARIANCE * Vectors.dot(scores.cells, scores.cells) / scores.cells.length;
        return elbo.update(others, elbo.assign(GaussianFactor.around(members.get(0), scores, variance), approximation));
    }

    private GaussianFactor solve(Node node, Elbo likelihood, VariationalPosterior approximation) {
        Family.Messages messages = likelihood.getMessages(
                node,
                node.family() instanceof ConditionalGaussianFamily conditional
                        ? conditional.removeWeights(elbo, approximation)
                        : approximation);
        int k = node.block().size();
        DenseArray matrices = messages.to(Statistic.SQUARE);
        int[] diagonal = IntStream.range(0, matrices.cells.length / k)
                .map(line -> line * k + line % k)
                .toArray();
        double meanWeight = Arrays.stream(diagonal)
                .mapToDouble(cell -> matrices.cells[cell])
                .average()
                .orElse(0);
        for (int cell : diagonal) {
            matrices.cells[cell] += meanWeight < 0 ? RIDGE * meanWeight : -1;
        }
        BatchedMatrices.invertWeights(matrices, k);
        return GaussianFactor.around(node, GaussianFactor.times(node, matrices, messages.to(Statistic.VALUE)), 0);
    }
}
