package parallax.inference.meanfield.internal.formulation;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.distribution.Distribution;
import parallax.distribution.Integers;
import parallax.distribution.Interval;
import parallax.distribution.Mixture;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.internal.structure.AffineForm;
import parallax.model.Site;
import parallax.model.Trace;

/**
 * Selects the sites whose density gets a {@link Surrogate}: those that are no polynomial in the Gaussian latents. Their other
 * continuous unknowns become Gaussian on the unconstrained scale, so every density that has one of those is selected too.
 */
final class QuadratureSites {
    private final Trace trace;
    private final Set<Expr> gaussians;
    private final Map<Site, SymbolicDensity> selected = new LinkedHashMap<>();
    private final Map<Site.Latent, SiteCoordinates> coordinates = new LinkedHashMap<>();

    QuadratureSites(Trace trace, List<SymbolicDensity> densities, Set<Site.Latent> halfGaussians) {
        this.trace = trace;
        gaussians = trace.sites(Site.Latent.class).stream()
                .filter(site -> SymbolicDensity.isGaussian(site) || halfGaussians.contains(site))
                .map(Site::value)
                .collect(Collectors.toSet());
        Queue<SymbolicDensity> pending =
                densities.stream().filter(this::needsQuadrature).collect(Collectors.toCollection(ArrayDeque::new));
        while (!pending.isEmpty()) {
            SymbolicDensity density = pending.remove();
            selected.put(density.site(), density);
            Set<Expr> variables = Graphs.variables(List.of(density.logDensity()));
            for (Site.Latent site : trace.sites(Site.Latent.class)) {
                if (variables.contains(site.value())
                        && !site.isPointEstimate()
                        && !gaussians.contains(site.value())
                        && !coordinates.containsKey(site)) {
                    unconstrain(site).filter(own -> site.scale().isAll(1)).ifPresent(own -> {
                        coordinates.put(site, own);
                        densities.stream()
                                .filter(other -> other.site().equals(site)
                                        || Graphs.variables(List.of(other.logDensity()))
                                                .contains(site.value()))
                                .forEach(pending::add);
                    });
                }
            }
        }
    }

    Collection<SymbolicDensity> getDensities() {
        return selected.values();
    }

    /** The unconstrained coordinates of the latents that are not Gaussian. */
    Map<Site.Latent, SiteCoordinates> getCoordinates() {
        return coordinates;
    }

    /** Empty unless the site's cells lie in an interval with known bounds. */
    static Optional<SiteCoordinates> unconstrain(Site.Latent site) {
        if (site.distribution().support() instanceof Interval interval && hasKnownBounds(interval)) {
            Expr free = Expr.variable(site.name(), site.shape());
            return Optional.of(
                    new SiteCoordinates(free, interval.constrain(free).value(), interval.unconstrain(site.value())));
        }
        return Optional.empty();
    }

    private static boolean hasKnownBounds(Support support) {
        return support.contains(support.anyMember()).isConstant();
    }

    private boolean needsQuadrature(SymbolicDensity density) {
        List<Expr> nonlinear = listNonPolynomialNodes(density.logDensity());
        if (nonlinear.isEmpty() || !(density.site() instanceof Site.Random site)) {
            return !nonlinear.isEmpty();
        }
        Distribution distribution = site.distribution();
        // Jaakkola and Jordan's bound never overshoots, and is tight where the number of trials is small.
        boolean hasLogisticBound = distribution.support() instanceof Integers integers
                && integers.largest() != null
                && nonlinear.stream().allMatch(node -> node.is(Functions.SOFTPLUS) || node.is(Functions.ODDS));
        // The conjugacy analysis handles or refuses these.
        boolean isExcluded = distribution instanceof Mixture
                || site.shape().dims().stream().anyMatch(trace.standIns()::containsKey)
                || !hasKnownBounds(distribution.support())
                || distribution.parameters().stream().anyMatch(this::lacksLink);
        return !hasLogisticBound && !isExcluded;
    }

    /** Whether a Gaussian reaches a constrained parameter without a link function, so that quadrature would leave the domain. */
    private boolean lacksLink(Parameter parameter) {
        return !parameter.domain().equals(Support.real())
                && !Collections.disjoint(Graphs.variables(List.of(parameter.value())), gaussians)
                && listNonPolynomialNodes(parameter.value()).isEmpty();
    }

    /** The cellwise operations that are no polynomial in an argument that depends on a Gaussian. */
    private List<Expr> listNonPolynomialNodes(Expr root) {
        Set<Expr> varying = Graphs.dependents(List.of(root), gaussians);
        return varying.stream()
                .filter(node -> node.op() instanceof Elementwise
                        && !AffineForm.isSum(node)
                        && !node.is(Functions.MULTIPLY)
                        && !(node.is(Functions.POWER) && node.arg(1).isAll(2))
                        && !(node.is(Functions.RESTRICT) && !varying.contains(node.arg(1)))
                        && AffineForm.findLinearArgument(node, varying::contains) < 0)
                .toList();
    }
}
