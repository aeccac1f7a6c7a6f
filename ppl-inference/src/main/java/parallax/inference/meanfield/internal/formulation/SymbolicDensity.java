package parallax.inference.meanfield.internal.formulation;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.distribution.HalfNormal;
import parallax.distribution.PointEstimate;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.internal.structure.AffineForm;
import parallax.model.Site;
import parallax.model.Trace;

/**
 * The log density of a site, in which a variable stands for any data.
 *
 * @param data the known value of that variable, if there is one
 */
record SymbolicDensity(Site site, Expr logDensity, Map<Expr, Expr> data) {
    static List<SymbolicDensity> listAll(Trace trace) {
        List<SymbolicDensity> densities = new ArrayList<>();
        for (Site site : trace.sites()) {
            if (site instanceof Site.Random random && !(random.distribution() instanceof PointEstimate)) {
                Expr x = site.value().isConstant()
                        ? Expr.variable("data", site.value().shape())
                        : site.value();
                densities.add(new SymbolicDensity(
                        site,
                        LogJoint.createLogDensity(random.distribution(), x),
                        site.value().isConstant() ? Map.of(x, site.value()) : Map.of()));
            } else if (site instanceof Site.Factor) {
                densities.add(new SymbolicDensity(site, site.value(), Map.of()));
            }
        }
        return densities;
    }

    /** The half-normal latents that enter the other sites as Gaussian ones could: linearly, in parameters that take any real number. */
    static Set<Site.Latent> findHalfGaussians(Trace trace) {
        return trace.sites(Site.Latent.class).stream()
                .filter(site -> site.distribution() instanceof HalfNormal
                        && site.scale().isAll(1))
                .filter(site -> {
                    List<Site> children = trace.sites().stream()
                            .filter(other -> !(other instanceof Site.Deterministic)
                                    && trace.parents(other).contains(site))
                            .toList();
                    return !children.isEmpty() && children.stream().allMatch(child -> isLinearIn(child, site.value()));
                })
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static boolean isLinearIn(Site child, Expr variable) {
        return child instanceof Site.Random random
                && random.distribution().parameters().stream().allMatch(parameter -> {
                    Set<Expr> terms = AffineForm.of(parameter.value(), variable).terms();
                    return terms.isEmpty()
                            || (terms.equals(Set.of(variable))
                                    && parameter.domain().equals(Support.real()));
                });
    }

    static boolean isGaussian(Site.Latent site) {
        return !site.isPointEstimate() && site.distribution().support().equals(Support.real());
    }
}
