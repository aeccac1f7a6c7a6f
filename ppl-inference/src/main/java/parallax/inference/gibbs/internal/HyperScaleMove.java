package parallax.inference.gibbs.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.density.FactorGraph;
import parallax.distribution.Mixture;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.model.Site;
import parallax.tensor.Shape;

/**
 * Scales the scores against the loadings together with the sites that are those loadings' prior scales, which otherwise follow them only slowly.
 * The scores' prior proposes the scale, and the hyperpriors accept it.
 *
 * @param powers each scale site, with its power of an sd
 */
record HyperScaleMove(FactorStatistics statistics, Map<Site.Latent, Integer> powers) implements Update {
    /** The move, if the scale of all loadings is a site that nothing else depends on. */
    static Optional<Update> find(FactorGraph graph, FactorStatistics statistics) {
        Map<Site.Latent, Integer> powers = new LinkedHashMap<>();
        List<Site.Latent> loadings = statistics.product().listLoadings();
        for (Site.Latent member : loadings) {
            Site.Latent scale =
                    FactorProduct.findScaleSite(graph.trace(), member).orElse(null);
            int power = FactorProduct.getScale(member).power();
            if (scale == null
                    || scale.distribution() instanceof Mixture
                    || graph.boundsAnother(scale)
                    || powers.getOrDefault(scale, power) != power
                    || !graph.termsUsing(scale).stream()
                            .map(term -> term.sites().get(0))
                            .allMatch(site -> site.equals(scale) || loadings.contains(site))) {
                return Optional.empty();
            }
            powers.put(scale, power);
        }
        return Optional.of(new HyperScaleMove(statistics, powers));
    }

    @Override
    public void apply(SweepState state) {
        FactorProduct product = statistics.product();
        Shape factor = Shape.of(product.factor());
        Shape apart = powers.keySet().stream().map(Site::shape).reduce(factor, Shape::sharedWith);
        Shape tied = factor.without(apart);
        Noise noise = Noise.of(product.scores().name() + " hyperprior scale", apart);
        Expr count = Reduce.total(statistics.countCells(state, product.scores()), tied);
        Expr squares = statistics.sumSquares(state, List.of(product.scores())).sum(tied);
        Expr proposal =
                noise.gamma(count.times(0.5)).times(2).dividedBy(squares).sqrt();
        Expr logRatio = Expr.of(0);
        for (Map.Entry<Site.Latent, Integer> entry : powers.entrySet()) {
            Site.Latent site = entry.getKey();
            Expr ratio = Expr.variable("ratio", apart);
            Expr logPrior = site.logDensity();
            Expr change = Graphs.substitute(
                            logPrior, Map.of(site.value(), site.value().times(ratio)))
                    .minus(logPrior)
                    .plus(ratio.log());
            logRatio = logRatio.plus(Graphs.substitute(
                    state.evaluate(Reduce.total(change, site.shape().without(apart))),
                    Map.of(ratio, proposal.pow(-entry.getValue()))));
        }
        Expr scale = Expr.where(noise.exponential().plus(logRatio).greaterThan(0), proposal, Expr.of(1));
        statistics.rescale(state, scale);
        powers.forEach(
                (site, power) -> state.setValue(site, state.getValue(site).times(scale.pow(-power))));
    }

    @Override
    public String describe() {
        return "the scale of " + statistics.product() + " with " + FactorGraph.quoteNames(powers.keySet());
    }
}
