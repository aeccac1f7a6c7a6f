package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Parameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Scan;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;

/**
 * The latents that a joint factorisation could serve.
 *
 * @param seeds those that are hard to sample as written, the largest first: funnels and long chains
 * @param companions the other unconstrained latents, the smallest first, which are taken only along with a seed
 */
record BlockCandidates(List<Site.Latent> seeds, List<Site.Latent> companions) {
    /** Warm-up learns a fixed correlation among this many cells by itself. */
    private static final int MAX_CELLS_FOR_METRIC = 30;

    /** Each trial takes time in the size of the graph, so a model that is written site by site is left as it is. */
    private static final int MAX_CANDIDATES = 50;

    static BlockCandidates find(FactorGraph joint, Predicate<Site.Latent> isAllowed) {
        List<UnconstrainedParameter> unknowns = joint.unknowns();
        Set<Expr> inOtherValues = Graphs.variables(
                unknowns.stream().map(UnconstrainedParameter::value).toList());
        List<Site.Latent> sites = unknowns.stream()
                .filter(UnconstrainedParameter::isPlain)
                .map(UnconstrainedParameter::site)
                .filter(site -> !site.isPointEstimate()
                        && site.scale().isAll(1)
                        && site.shape().cells() > 0
                        && !joint.keeps(site)
                        && !joint.isRestored(site)
                        && !inOtherValues.contains(site.value())
                        && isAllowed.test(site))
                .sorted(Comparator.comparingInt(site -> -site.shape().size()))
                .toList();
        List<Site.Latent> seeds = new ArrayList<>();
        List<Site.Latent> companions = new ArrayList<>();
        if (sites.size() <= MAX_CANDIDATES) {
            List<Expr> parameters = joint.trace().sites(Site.Random.class).stream()
                    .flatMap(site -> site.distribution().parameters().stream())
                    .map(Parameter::value)
                    .toList();
            for (Site.Latent site : sites) {
                if (!site.shape().isScalar() && (hasUnknownScale(site, parameters) || isLongChain(joint, site))) {
                    seeds.add(site);
                } else {
                    companions.add(0, site);
                }
            }
        }
        return new BlockCandidates(seeds, companions);
    }

    /** Whether the scale is unknown in the site's prior, or as a factor by which any of the model's {@code parameters} multiplies it. */
    private static boolean hasUnknownScale(Site.Latent site, List<Expr> parameters) {
        if (site.distribution().parameters().stream()
                .anyMatch(parameter -> parameter.role() != Parameter.Role.LOCATION
                        && !parameter.value().isConstant())) {
            return true;
        }
        AffineNodes nodes = new AffineNodes(parameters, List.of(site.value()));
        return nodes.getVarying().stream()
                .anyMatch(node -> nodes.isAffine(node)
                        && Product.isProduct(node)
                        && node.args().stream().noneMatch(Expr::isConstant));
    }

    /** Whether many cells are tied together by a scan, or by anything but data. */
    static boolean isLongChain(FactorGraph joint, Site.Latent site) {
        return site.shape().size() > MAX_CELLS_FOR_METRIC
                && joint.termsUsing(site).stream().anyMatch(term -> tiesCells(term, site));
    }

    private static boolean tiesCells(FactorGraph.Term term, Site.Latent site) {
        boolean isData = term.sites().stream().anyMatch(Site.Observed.class::isInstance);
        AffineNodes nodes = new AffineNodes(List.of(term.logDensity()), List.of(site.value()));
        return nodes.getVarying().stream()
                .filter(node -> nodes.isAffine(node) && !node.equals(site.value()))
                .anyMatch(node -> node.op() instanceof Scan
                        || (!isData && !node.op().actsOn().isScalar()));
    }

    /** Whether the site is the scores or the loadings of a factor model, whose own rewrites come first. */
    static boolean isFactor(ModelStructure structure, Site.Latent site) {
        return structure.getBilinearForms().stream()
                .anyMatch(form -> form.scores().equals(site)
                        || form.tables().stream()
                                .anyMatch(table -> table.loadings().equals(site)));
    }
}
