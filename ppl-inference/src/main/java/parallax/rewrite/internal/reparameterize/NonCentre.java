package parallax.rewrite.internal.reparameterize;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Distribution;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.distribution.Parameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.eliminate.GaussianLatent;
import parallax.tensor.Tensor;

/**
 * See {@link Rewrite#NON_CENTRE}. If the data gives a cell the precision P, its sd given the rest is sd / sqrt(1 + sd^2
 * P), and it is sampled in units of that. So it is non-centred where sd is small and centred where sd is large, and has
 * a funnel in neither regime. Any P is exact, so a rough one will do. A {@link ScaledNormal} gets the same coordinates.
 *
 * @param sds the posterior sds of the blocks of coordinates, over which P is averaged; empty if only a pilot estimate is known
 */
public record NonCentre(FactorGraph joint, RewriteLog log, Map<Expr, Tensor> sds) {
    /** A site's old coordinates as {@code shift + unit * coordinates}. */
    private record AffineMap(
            UnconstrainedParameter unknown, Expr shift, Expr unit, UnconstrainedParameter.Start start) {
        UnconstrainedParameter toParameter() {
            Expr standard = unknown.coordinates();
            List<Expr> mapped = Graphs.substitute(
                    List.of(unknown.value(), unknown.logJacobian()),
                    Map.of(standard, shift.plus(unit.times(standard))));
            return new UnconstrainedParameter(
                    unknown.site(),
                    standard,
                    mapped.get(0),
                    unit.log().expand(standard.shape()).plus(mapped.get(1)),
                    start);
        }

        Expr invert() {
            return UnconstrainedParameter.unconstrain(unknown.site())
                    .minus(shift)
                    .dividedBy(unit);
        }
    }

    /** Applies the rewrite to the sites that have no given start, and returns their new coordinates in terms of the sites' variables. */
    public Map<Site.Latent, Expr> apply(
            CurvatureForm form, ParameterizationStore store, Supplier<Map<Expr, Tensor>> estimator) {
        Set<Expr> allowedParents = GaussianLatent.possibleParents(joint);
        List<UnconstrainedParameter> funnels = joint.unknowns().stream()
                .filter(unknown -> isFunnel(unknown, allowedParents) && !hasGivenStart(unknown, store))
                .filter(unknown -> unknown.isPlain() || store.usesFeature("log-normals"))
                .toList();
        List<ScaledNormal> products = form == CurvatureForm.NONE ? List.of() : findProducts(store);
        if (funnels.isEmpty() && products.isEmpty()) {
            log.recordNotAppliedIfEmpty(
                    form == CurvatureForm.NONE
                            ? "the model is non-centred as written"
                            : "no vector of normal latents with an unknown sd is left");
            return Map.of();
        }
        // All are worked out before any is changed, since one may be the mean of another.
        List<AffineMap> maps = new ArrayList<>();
        if (form == CurvatureForm.NONE) {
            funnels.forEach(unknown -> maps.add(standardizeByPrior(unknown)));
        } else {
            Map<Expr, Expr> estimate = new HashMap<>();
            store.resolveEstimate(joint.unknowns(), estimator)
                    .forEach((block, values) -> estimate.put(block, Expr.of(values)));
            funnels.forEach(unknown -> maps.add(standardize(unknown, estimate, store)));
            products.forEach(product -> maps.add(standardize(product, estimate, store)));
        }
        Map<Site.Latent, Expr> inverses = new HashMap<>();
        for (AffineMap map : maps) {
            joint.update(map.toParameter());
            inverses.put(map.unknown.site(), map.invert());
        }
        log.recordApplied("scaled "
                + FactorGraph.quoteNames(
                        maps.stream().map(map -> map.unknown.site()).toList())
                + (form == CurvatureForm.NONE ? " by the prior" : " by the prior or the data, whichever is tighter"));
        return inverses;
    }

    /** Whether a site is one that this rewrite would take as written centred. */
    boolean isFunnel(UnconstrainedParameter unknown, Set<Expr> allowedParents) {
        return isUnweightedVector(unknown)
                && findPrior(unknown)
                        .filter(prior -> !prior.sd().isConstant())
                        .map(prior -> List.of(prior.mean(), prior.sd()))
                        .filter(parameters -> allowedParents.containsAll(Graphs.variables(parameters)))
                        .isPresent();
    }

    /** The prior of a site's coordinates, if that is normal. */
    private static Optional<Normal> findPrior(UnconstrainedParameter unknown) {
        Distribution prior = unknown.site().distribution();
        if (prior instanceof LogNormal) {
            List<Parameter> ofLog = prior.parameters();
            return Optional.of(Normal.meanSd(ofLog.get(0).value(), ofLog.get(1).value()));
        }
        return prior instanceof Normal normal && unknown.isPlain() ? Optional.of(normal) : Optional.empty();
    }

    private boolean isUnweightedVector(UnconstrainedParameter unknown) {
        Site.Latent site = unknown.site();
        return !site.shape().isScalar() && site.scale().isAll(1) && !joint.isRestored(site);
    }

    private static boolean hasGivenStart(UnconstrainedParameter unknown, ParameterizationStore store) {
        return store.getStartedSites().contains(unknown.site().name());
    }

    private List<ScaledNormal> findProducts(ParameterizationStore store) {
        List<ScaledNormal> products = ScaledNormal.findAll(
                joint, unknown -> unknown.isPlain() && isUnweightedVector(unknown) && !hasGivenStart(unknown, store));
        return products.isEmpty() || store.usesFeature("scaled-normals") ? products : List.of();
    }

    private static AffineMap standardizeByPrior(UnconstrainedParameter unknown) {
        Normal prior = findPrior(unknown).orElseThrow();
        return new AffineMap(unknown, prior.mean(), prior.sd(), UnconstrainedParameter.Start.wide());
    }

    private AffineMap standardize(
            UnconstrainedParameter unknown, Map<Expr, Expr> estimate, ParameterizationStore store) {
        Normal prior = findPrior(unknown).orElseThrow();
        Expr centre = evaluate(prior.mean(), estimate);
        Expr precision = Expr.of(resolvePrecision(unknown, estimate, store));
        Expr total = prior.precision().plus(precision);
        return new AffineMap(
                unknown,
                centre.plus(prior.mean().minus(centre).times(prior.precision().times(total.reciprocal()))),
                total.pow(-0.5),
                new UnconstrainedParameter.Start(
                        unknown.start().centre().minus(centre).times(precision.sqrt()),
                        unknown.start().radius().times(precision.sqrt()).max(1)));
    }

    /** The map above for {@code location + scale * z}, solved for z. It never divides by the scale, which may be 0. */
    private AffineMap standardize(ScaledNormal product, Map<Expr, Expr> estimate, ParameterizationStore store) {
        UnconstrainedParameter unknown = product.unknown();
        Expr scale = evaluate(product.scale(), estimate).abs();
        Expr precision = Expr.of(store.resolveTensor(
                "precision/" + unknown.site().name(), unknown.coordinates().shape(), () -> {
                    // Equal steps in the scaled cells keep a large one's cross terms from swamping a small one's
                    // curvature.
                    Expr radius = Expr.of(Vectors.maxAbs(scale.value().toArray()))
                            .dividedBy(scale)
                            .onlyWhere(scale);
                    return Expr.of(measureCurvature(unknown, estimate, radius).computeDiagonal(true))
                            .dividedBy(scale.square())
                            .onlyWhere(scale.square())
                            .value();
                }));
        Expr total = product.scale().square().times(precision).plus(1);
        Expr distance = evaluate(product.location(), estimate).minus(product.location());
        return new AffineMap(
                unknown,
                product.location().isConstant()
                        ? Expr.of(0)
                        : distance.times(product.scale()).times(precision).times(total.reciprocal()),
                total.pow(-0.5),
                new UnconstrainedParameter.Start(
                        unknown.start().centre(),
                        unknown.start().radius().times(evaluate(total, estimate).sqrt())));
    }

    private LikelihoodCurvature measureCurvature(
            UnconstrainedParameter unknown, Map<Expr, Expr> estimate, Expr radius) {
        Tensor sd = sds.get(unknown.coordinates());
        return sd == null
                ? LikelihoodCurvature.atPoint(joint, unknown, estimate, radius)
                : LikelihoodCurvature.withinSd(joint, unknown, estimate, Expr.of(sd));
    }

    private Expr evaluate(Expr value, Map<Expr, Expr> estimate) {
        return Graphs.substitute(joint.inCoordinates(List.of(value)).get(0), estimate);
    }

    /** The precision that the data gives each cell: the saved one, or else the one at {@code estimate}. */
    Tensor resolvePrecision(UnconstrainedParameter unknown, Map<Expr, Expr> estimate, ParameterizationStore store) {
        return store.resolveTensor(
                "precision/" + unknown.site().name(),
                unknown.coordinates().shape(),
                () -> measureCurvature(unknown, estimate, unknown.start().radius())
                        .computeDiagonal(!store.isFormatOne()));
    }
}
