package parallax.inference.meanfield.internal.move;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import parallax.distribution.Gamma;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.NodeMessages;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;

/**
 * An approximation with its ELBO.
 *
 * @param kept for each dimension that was pruned, by name, the original positions that are left
 */
public record AscentState(
        Elbo elbo, VariationalPosterior approximation, double value, Map<String, List<Integer>> kept) {
    /** The part of {@code whole} that has the {@code kept} factors of these products. */
    public static Elbo select(Elbo whole, List<FactorProduct> products, Map<String, List<Integer>> kept) {
        Elbo elbo = whole;
        for (FactorProduct product : products) {
            List<Integer> positions = kept.get(product.whole().name());
            elbo = positions == null ? elbo : elbo.select(product.whole(), positions(positions));
        }
        return elbo;
    }

    public static int[] positions(List<Integer> kept) {
        return kept.stream().mapToInt(Integer::intValue).toArray();
    }

    /**
     * The ELBO with each relevance precision of vague prior taken as a point estimate, by which states with different numbers of factors
     * compare. Such a prior charges an arbitrary constant for each factor and table, which must not decide whether a factor stays.
     */
    public double score(List<FactorProduct> products) {
        double score = value;
        for (FactorProduct product : products) {
            for (Node node : product.findRelevances(elbo)) {
                Map<Boolean, List<Term>> byOwn = elbo.terms().stream()
                        .filter(term -> term.positionOf(node.id()) >= 0
                                || term.site().name().equals(node.name()))
                        .collect(Collectors.partitioningBy(
                                term -> term.site().name().equals(node.name())));
                List<Term> prior = Objects.requireNonNull(byOwn.get(true));
                if (isVague(prior.get(0).site()) && Heuristic.POINT_ESTIMATE_RELEVANCE.isEnabled()) {
                    VariationalFactor variationalFactor = approximation.get(node.id());
                    DenseArray means = variationalFactor.expected(Statistic.VALUE);
                    double[] jensenCorrections = Vectors.difference(
                            means.map(Math::log).cells, variationalFactor.expected(Statistic.LOG).cells);
                    double[] weights = new NodeMessages(node, Objects.requireNonNull(byOwn.get(false)), approximation)
                            .to(Statistic.LOG)
                            .cells;
                    score += node.multiplicity()
                                    * (Vectors.dot(weights, jensenCorrections) - variationalFactor.entropy())
                            - prior.stream()
                                    .mapToDouble(term -> term.expectation(approximation))
                                    .sum();
                }
            }
        }
        return score;
    }

    private static boolean isVague(Site site) {
        return site instanceof Site.Latent latent
                && latent.distribution() instanceof Gamma prior
                && prior.shape().atMost(1).isAll(1)
                && prior.rate().isConstant();
    }

    VariationalPosterior selectFactors(Dim factor, int[] positions) {
        VariationalPosterior fewer = approximation;
        for (Node node : elbo.nodes()) {
            int axis = node.shape().dims().indexOf(factor);
            if (axis >= 0) {
                fewer = fewer.with(node.id(), approximation.get(node.id()).select(axis, positions));
            }
        }
        return fewer;
    }
}
