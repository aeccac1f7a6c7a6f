package parallax.internal.local;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.density.FactorGraph;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.Scan;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.internal.eliminate.DiscreteChain;
import parallax.rewrite.internal.gaussian.SparseCollapse;
import parallax.tensor.Shape;

/**
 * Eliminates the states of a series from the likelihood of each row. Importance sampling cannot do that: the draws never visit a state
 * that a row's own data rules out.
 */
final class ChainLikelihoods {
    private ChainLikelihoods() {}

    /**
     * The terms, in which those that depend on a chain are replaced by each row's density given the other rows.
     *
     * @param terms the terms that hold data, without {@code locals}, which are integrated out of them
     * @param usesLaterSteps whether a step is given all others, and not only those before it
     */
    static List<FactorGraph.Term> sumOutChains(
            ModelStructure structure, List<FactorGraph.Term> terms, List<Site.Latent> locals, boolean usesLaterSteps) {
        List<Site.Latent> states = structure.trace().sites(Site.Latent.class).stream()
                .filter(site -> !locals.contains(site))
                .filter(site -> structure.getData().stream()
                        .anyMatch(data -> !structure
                                .getPlates(data)
                                .rows()
                                .sharedWith(site.shape())
                                .isScalar()))
                .toList();
        if (states.isEmpty()) {
            return terms;
        }
        FactorGraph joint = new FactorGraph(structure.trace());
        for (FactorGraph.Term term : terms) {
            joint.replace(
                    joint.terms().stream()
                            .filter(old -> term.sites().containsAll(old.sites()))
                            .toList(),
                    term.logDensity());
        }
        locals.forEach(site -> joint.remove(site, site.value()));
        for (Site.Latent site : joint.discreteSites()) {
            if (joint.discreteSites().contains(site)) {
                DiscreteChain.find(joint, site)
                        .ifPresent(chain -> replaceDiscreteData(structure, joint, chain, usesLaterSteps));
            }
        }
        if (usesLaterSteps) {
            replaceGaussianData(structure, joint, states);
        }
        return joint.terms().stream().filter(LocalEliminator::holdsData).toList();
    }

    /**
     * Integrates Gaussian states out of independent series with normal noise. With Q the inverse of the data's marginal covariance
     * and r its residuals, a cell given the others has precision Q[t, t] and error (Qr)[t] / Q[t, t]. Both follow from the
     * derivatives of the marginal density by each cell's offset and noise precision.
     */
    private static void replaceGaussianData(ModelStructure structure, FactorGraph joint, List<Site.Latent> states) {
        List<FactorGraph.Term> data =
                joint.terms().stream().filter(LocalEliminator::holdsData).toList();
        if (data.size() != 1
                || data.get(0).sites().size() != 1
                || !(data.get(0).sites().get(0) instanceof Site.Observed site)
                || !(site.distribution() instanceof Normal normal)
                || !site.scale().isAll(1)
                || !isLinearSeries(joint, site, structure.getPlates(site).rows(), normal, states)) {
            return;
        }
        Expr offset = Expr.variable("offset", site.shape());
        Expr precision = Expr.variable("precision", site.shape());
        FactorGraph perturbed = joint.copy();
        perturbed.replace(
                perturbed.terms().stream().filter(LocalEliminator::holdsData).toList(),
                site.withDistribution(Normal.meanPrecision(normal.mean().plus(offset), precision))
                        .logDensity());
        SparseCollapse.computeLogMarginal(perturbed, states).ifPresent(logMarginal -> {
            List<Expr> gradients = Gradients.of(logMarginal, List.of(offset, precision));
            Expr scaledError = gradients.get(0);
            Expr marginalPrecision =
                    gradients.get(1).times(precision.square()).times(2).plus(scaledError.square());
            Expr density = Normal.meanPrecision(0, marginalPrecision)
                    .logDensity(scaledError.dividedBy(marginalPrecision))
                    .onlyWhere(site.present());
            joint.replace(
                    data,
                    Graphs.substitute(
                            density,
                            Map.of(
                                    offset,
                                    Expr.fill(0, site.shape()),
                                    precision,
                                    normal.precision().expand(site.shape()))));
        });
    }

    /**
     * Whether the states have proper priors, pass from row to row, and change the mean of the data but not its noise. They must not tie
     * the cells of a row together, which are left out at once.
     */
    private static boolean isLinearSeries(
            FactorGraph joint, Site.Observed site, Shape rows, Normal normal, List<Site.Latent> states) {
        Shape columns = site.shape().without(rows);
        Set<Expr> variables = states.stream().map(Site::value).collect(Collectors.toSet());
        Set<Expr> dependents = Graphs.dependents(
                joint.terms().stream().map(FactorGraph.Term::logDensity).toList(), variables);
        return states.stream()
                        .allMatch(state -> state.distribution().isNormalised()
                                && state.distribution().support().equals(Support.real())
                                && state.shape().containsAll(columns))
                && dependents.contains(normal.mean())
                && Graphs.dependents(List.of(normal.sd()), variables).isEmpty()
                && dependents.stream()
                        .filter(node -> !variables.contains(node))
                        .allMatch(node -> node.op().actsOn().sharedWith(columns).isScalar())
                && dependents.stream()
                        .flatMap(node -> Scan.findStepDim(node).stream())
                        .anyMatch(rows::contains);
    }

    private static void replaceDiscreteData(
            ModelStructure structure, FactorGraph joint, DiscreteChain chain, boolean usesLaterSteps) {
        List<FactorGraph.Term> data =
                chain.getTerms().stream().filter(LocalEliminator::holdsData).toList();
        Set<Shape> rows = data.stream()
                .flatMap(term -> term.sites().stream())
                .filter(Site.Observed.class::isInstance)
                .map(site -> structure.getPlates((Site.Observed) site).rows())
                .collect(Collectors.toSet());
        if (rows.size() == 1) {
            chain.computeLogPredictive(data, rows.iterator().next(), usesLaterSteps)
                    .ifPresent(density -> {
                        joint.replace(data, density);
                        chain.getSites().forEach(site -> joint.remove(site, site.value()));
                    });
        }
    }
}
