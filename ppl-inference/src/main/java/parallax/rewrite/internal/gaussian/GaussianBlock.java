package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.NonCentrable;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;

/** Latents that are factorised together, with the terms that use them sorted into quadratic ones and others. */
final class GaussianBlock {
    /** Above this size a covariance matrix is too often nearly singular for its inverse to be formed, as in a Gaussian process. */
    private static final int MAX_INVERTED_SIZE = 8;

    private final List<Site.Latent> sites;
    /** For each site its own variable, or the standard normal noise that it is made from. */
    private final List<Expr> variables = new ArrayList<>();

    private final Map<Expr, Expr> fromNoise = new HashMap<>();
    private final Map<FactorGraph.Term, Expr> densities = new LinkedHashMap<>();
    private final List<Product> products = new ArrayList<>();
    private final List<FactorGraph.Term> nonQuadraticTerms = new ArrayList<>();

    private final List<DenseRow> denseRows = new ArrayList<>();

    /** That of the latest system. The next one mostly has the same matrix, or at least the same pattern. */
    private @Nullable PrecisionAssembler assembler;

    /** With {@code usesNoise}, the sites that {@link #prefersNoise} are written as their mean plus a factor times noise. */
    GaussianBlock(FactorGraph joint, List<Site.Latent> sites, boolean usesNoise) {
        this(joint, sites, usesNoise, false);
    }

    /** With {@code separatesDenseRows}, any {@link DenseRow}s stay out of the sparse matrix, which must be regular without them. */
    GaussianBlock(FactorGraph joint, List<Site.Latent> sites, boolean usesNoise, boolean separatesDenseRows) {
        this.sites = List.copyOf(sites);
        Map<List<Site>, Expr> noisePriors = new HashMap<>();
        for (Site.Latent site : sites) {
            joint.termsUsing(site).forEach(term -> densities.put(term, term.logDensity()));
            if (usesNoise && prefersNoise(site) && site.distribution() instanceof NonCentrable prior) {
                Expr noise = Expr.variable(site.name() + " noise", site.shape());
                variables.add(noise);
                fromNoise.put(site.value(), prior.fromStandard(noise));
                noisePriors.put(List.of(site), Normal.standard().logDensity(noise));
            } else {
                variables.add(site.value());
            }
        }
        densities.replaceAll((term, density) -> noisePriors.getOrDefault(term.sites(), density));
        Iterator<Expr> resolved =
                Graphs.resolve(List.copyOf(densities.values()), fromNoise).iterator();
        densities.replaceAll((term, density) -> resolved.next());
        densities.forEach((term, density) -> Product.findAll(density, variables)
                .ifPresentOrElse(products::addAll, () -> nonQuadraticTerms.add(term)));
        if (separatesDenseRows) {
            for (Product square : DenseRow.findProducts(products, variables)) {
                products.remove(square);
                denseRows.addAll(DenseRow.split(square));
            }
        }
    }

    static boolean prefersNoise(Site.Latent site) {
        return site.distribution() instanceof MultivariateNormal normal
                && normal.dim().size() > MAX_INVERTED_SIZE
                && ModelStructure.findScales(site).get(0).power() > 0;
    }

    List<Site.Latent> getSites() {
        return sites;
    }

    List<Expr> getVariables() {
        return Collections.unmodifiableList(variables);
    }

    boolean usesNoise() {
        return !fromNoise.isEmpty();
    }

    boolean hasDenseRows() {
        return !denseRows.isEmpty();
    }

    /** Each term's log density in the variables. */
    Map<FactorGraph.Term, Expr> getDensities() {
        return Collections.unmodifiableMap(densities);
    }

    List<FactorGraph.Term> getNonQuadraticTerms() {
        return Collections.unmodifiableList(nonQuadraticTerms);
    }

    /** The normal distribution under the quadratic terms and {@code approximations} of the others, computed about a known origin. */
    GaussianSystem createSystem(List<Expr> origin, List<Product> approximations) throws RewriteNotApplicableException {
        return createSystem(origin, approximations, Double.POSITIVE_INFINITY);
    }

    /** The same, declined if its factorisation takes more than {@code maxOperations} multiply-adds. */
    GaussianSystem createSystem(List<Expr> origin, List<Product> approximations, double maxOperations)
            throws RewriteNotApplicableException {
        List<Product> all =
                Stream.concat(products.stream(), approximations.stream()).toList();
        if (assembler == null || !assembler.getProducts().equals(all)) {
            assembler = new PrecisionAssembler(variables, all, maxOperations, assembler);
        }
        return new GaussianSystem(variables, bind(origin), assembler, denseRows);
    }

    /** The multiply-adds that factorise the latest system; 0 if there is none. */
    double countOperations() {
        return assembler == null
                ? 0
                : assembler.getFactorization().ldl().getPattern().countOperations();
    }

    /** Pairs the variables with values for them. */
    Map<Expr, Expr> bind(List<Expr> values) {
        Map<Expr, Expr> bindings = new HashMap<>();
        for (int index = 0; index < variables.size(); index++) {
            bindings.put(variables.get(index), values.get(index));
        }
        return bindings;
    }

    /** Each variable in terms of the sites. */
    List<Expr> computeVariables() {
        return sites.stream()
                .map(site ->
                        fromNoise.containsKey(site.value()) && site.distribution() instanceof MultivariateNormal prior
                                ? prior.whiten(site.value().minus(prior.mean()))
                                : site.value())
                .toList();
    }

    /** Each site's value, given values for the variables. */
    List<Expr> computeSiteValues(List<Expr> values) {
        return Graphs.substitute(Graphs.resolve(sites.stream().map(Site::value).toList(), fromNoise), bind(values));
    }

    /** One number in every cell of each variable. */
    List<Expr> fillVariables(double value) {
        return variables.stream()
                .map(variable -> Expr.fill(value, variable.shape()))
                .toList();
    }

    /** Where each variable starts, given where the sites do. Noise starts at 0. */
    List<Expr> getStarts(SiteEstimate start) {
        return variables.stream()
                .map(variable -> start.values().getOrDefault(variable, Expr.fill(0, variable.shape())))
                .toList();
    }

    /** Gives the sites coordinates that are standard normal under {@code system}, and returns the variables in terms of them. */
    List<Expr> standardize(FactorGraph joint, GaussianSystem system) {
        List<Expr> coordinates = sites.stream()
                .map(site -> Expr.variable(site.name(), site.shape()))
                .toList();
        List<Expr> transformed = system.transform(GaussianSystem.join(system.getCellDim(), coordinates));
        List<Expr> values = computeSiteValues(transformed);
        for (int index = 0; index < sites.size(); index++) {
            Site.Latent site = sites.get(index);
            joint.update(new UnconstrainedParameter(
                    site,
                    coordinates.get(index),
                    values.get(index),
                    index == 0 ? system.getLogDeterminant() : Expr.of(0),
                    new UnconstrainedParameter.Start(Expr.of(0), Expr.of(1))));
            if (fromNoise.containsKey(site.value())) {
                List<FactorGraph.Term> prior = densities.keySet().stream()
                        .filter(term -> term.sites().equals(List.of(site)))
                        .toList();
                joint.replace(prior, Normal.standard().logDensity(transformed.get(index)));
            }
        }
        return transformed;
    }
}
