package parallax.inference.meanfield.internal.formulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import parallax.distribution.Bernoulli;
import parallax.distribution.Interval;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.conjugacy.Substitutions;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.structured.ChainPass;
import parallax.inference.meanfield.internal.structured.ConditionalGaussianPass;
import parallax.inference.meanfield.internal.structured.PositiveNormalFamily;
import parallax.inference.meanfield.internal.structured.SpikeAndSlabPass;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Shape;

/** A trace as nodes and terms: the conjugacy analysis, with surrogates for other densities, and with windows for Gaussian chains. */
public final class Formulation {
    private final ChainRewrite chains;
    private final Map<Site, SiteCoordinates> coordinates = new HashMap<>();
    private final List<Surrogate> surrogates = new ArrayList<>();
    private final LogJoint joint;

    private Formulation(ModelStructure structure, List<SymbolicDensity> densities, List<Site.Latent> chainCandidates) {
        Trace trace = structure.trace();
        chains = new ChainRewrite(
                chainCandidates,
                densities.stream().map(SymbolicDensity::logDensity).toList());
        Set<Site.Latent> halfGaussians = SymbolicDensity.findHalfGaussians(trace);
        QuadratureSites quadrature = new QuadratureSites(trace, densities, halfGaussians);
        Map<Site, Expr> nodeVariables = new LinkedHashMap<>();
        List<Substitutions.Variable> variables = new ArrayList<>();
        Map<Site, List<Expr>> addedTerms = new HashMap<>();
        Map<Expr, Expr> constrained = new HashMap<>();
        quadrature.getCoordinates().forEach((site, own) -> constrained.put(site.value(), own.value()));
        UnaryOperator<Expr> rewrite = value ->
                constrained.isEmpty() ? chains.apply(value) : Graphs.substitute(chains.apply(value), constrained);
        coordinates.putAll(quadrature.getCoordinates());
        chains.listSites().forEach(site -> coordinates.put(site, chains.getCoordinates(site)));
        Set<Expr> random = new HashSet<>();
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            SiteCoordinates own = coordinates.get(site);
            ChainRewrite.Chain chain = chains.getChains().get(site);
            if (own != null) {
                Expr variable = chain == null ? own.variable() : chain.window();
                nodeVariables.put(site, variable);
                variables.add(new Substitutions.Variable(
                        variable,
                        site.name(),
                        new GaussianFamily(),
                        chain == null ? Shape.SCALAR : Shape.of(chain.getLag())));
                addedTerms.put(site, List.of(rewrite.apply(chains.getLogJacobian(site))));
                random.add(variable);
            } else if (halfGaussians.contains(site)) {
                nodeVariables.put(site, site.value());
                variables.add(new Substitutions.Variable(
                        site.value(), site.name(), new PositiveNormalFamily(), Shape.SCALAR));
                random.add(site.value());
            } else if (SymbolicDensity.isGaussian(site) || site.distribution() instanceof Bernoulli) {
                random.add(site.value());
            }
        }
        for (SymbolicDensity density : quadrature.getDensities()) {
            Site site = density.site();
            Expr logJacobian = site instanceof Site.Latent latent
                            && quadrature.getCoordinates().containsKey(latent)
                    ? ((Interval) latent.distribution().support())
                            .constrain(Objects.requireNonNull(nodeVariables.get(site)))
                            .logJacobian()
                    : rewrite.apply(chains.getLogJacobian(site));
            Surrogate surrogate = new Surrogate(trace, density, logJacobian, rewrite, random);
            surrogates.add(surrogate);
            variables.addAll(surrogate.listVariables());
            addedTerms.put(site, surrogate.listTerms());
        }
        Set<Site> replaced = surrogates.stream().map(Surrogate::getSite).collect(Collectors.toSet());
        joint = new LogJoint(structure, new Substitutions(variables, nodeVariables, rewrite, replaced, addedTerms));
    }

    /** Analyses a trace, or refuses it with the name of a site that has no update. */
    public static Formulation of(ModelStructure structure) {
        List<SymbolicDensity> densities = SymbolicDensity.listAll(structure.trace());
        List<Site.Latent> candidates = structure.trace().sites(Site.Latent.class).stream()
                .filter(site -> SymbolicDensity.isGaussian(site) && site.scale().isAll(1))
                .collect(Collectors.toCollection(ArrayList::new));
        while (true) {
            Formulation formulation = new Formulation(structure, densities, candidates);
            // Where a density ties distant steps, as by a sum over time, the site keeps a dense covariance.
            if (!candidates.removeIf(formulation::hasDenseWindow)) {
                return formulation;
            }
        }
    }

    private boolean hasDenseWindow(Site.Latent site) {
        ChainRewrite.Chain chain = chains.getChains().get(site);
        return chain != null && joint.nodes().get(joint.nodeOf(site)).block().contains(chain.time());
    }

    public LogJoint getJoint() {
        return joint;
    }

    /** What the node of a site describes. */
    public SiteCoordinates getCoordinates(Site.Latent site) {
        return coordinates.getOrDefault(site, SiteCoordinates.of(site));
    }

    /**
     * The ELBO, with every joint variational factor that the terms allow.
     *
     * @param repeat gives the rows their multiplicities
     */
    public Elbo createElbo(UnaryOperator<Elbo> repeat) {
        List<Node> nodes = new ArrayList<>(joint.nodes());
        surrogates.stream()
                .map(surrogate -> surrogate.createOwner(joint))
                .forEach(owner -> nodes.set(owner.id(), owner));
        Elbo elbo = new Elbo(nodes, Elbo.of(joint).terms());
        for (Map.Entry<Site.Latent, ChainRewrite.Chain> chain :
                chains.getChains().entrySet()) {
            elbo = ChainPass.apply(
                    elbo,
                    joint.nodeOf(chain.getKey()),
                    chain.getValue().time(),
                    chain.getValue().getLag());
        }
        elbo = ConditionalGaussianPass.apply(SpikeAndSlabPass.apply(repeat.apply(elbo)));
        requireContinuousPredictors(elbo);
        return elbo;
    }

    /** Quadrature takes a predictor to be normal, which a sum of switched slabs nearly is, and a discrete shift is not. */
    private static void requireContinuousPredictors(Elbo elbo) {
        for (Node node : elbo.nodes()) {
            if (node.family() instanceof BernoulliFamily || node.family() instanceof CategoricalFamily) {
                elbo.termsOf(node.id()).stream()
                        .filter(elbo::isSurrogate)
                        .findFirst()
                        .ifPresent(term -> {
                            throw Surrogate.createRefusal(
                                    term.site(), "it depends on the discrete site \"" + node.name() + '"');
                        });
            }
        }
    }
}
