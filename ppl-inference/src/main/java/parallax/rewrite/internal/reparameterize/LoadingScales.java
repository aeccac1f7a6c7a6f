package parallax.rewrite.internal.reparameterize;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.model.Site;
import parallax.rewrite.internal.eliminate.GaussianLatent;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/**
 * Non-centres loadings whose rotation is fixed and whose prior sd is unknown, by the rule of {@link NonCentre}. A row's cells all
 * get one unit, so that scaling commutes with rotation, and the triangular form can be that of the scaled loadings.
 *
 * @param funnels the loadings whose sd is unknown
 */
record LoadingScales(NonCentre nonCentre, List<UnconstrainedParameter> funnels, Dim factor) {
    static LoadingScales find(NonCentre nonCentre, List<UnconstrainedParameter> loadings, Dim factor) {
        Set<Expr> allowedParents = GaussianLatent.possibleParents(nonCentre.joint());
        return new LoadingScales(
                nonCentre,
                loadings.stream()
                        .filter(unknown -> nonCentre.isFunnel(unknown, allowedParents))
                        .toList(),
                factor);
    }

    /** For each funnel, what its loadings are multiplied by, which is 1 at the estimate. Call it before any is reparameterised. */
    Map<Site, Expr> computeMultipliers(Map<Expr, Tensor> estimate, ParameterizationStore store) {
        Map<Expr, Expr> point = new HashMap<>();
        estimate.forEach((coordinates, values) -> point.put(coordinates, Expr.of(values)));
        Map<Site, Expr> multipliers = new HashMap<>();
        for (UnconstrainedParameter unknown : funnels) {
            Expr precision =
                    Expr.of(nonCentre.resolvePrecision(unknown, point, store)).mean(factor);
            Expr unit = getSd(unknown).pow(-2).plus(precision).pow(-0.5);
            multipliers.put(
                    unknown.site(),
                    unit.dividedBy(Graphs.substitute(
                            nonCentre.joint().inCoordinates(List.of(unit)).get(0), point)));
        }
        if (!funnels.isEmpty()) {
            nonCentre
                    .log()
                    .recordApplied("scaled "
                            + FactorGraph.quoteNames(funnels.stream()
                                    .map(UnconstrainedParameter::site)
                                    .toList())
                            + " by the prior or the data, whichever is tighter");
        }
        return multipliers;
    }

    /** The Jacobian counts every cell, since the rotation is fixed after the scaling. */
    static UnconstrainedParameter multiply(UnconstrainedParameter unknown, Expr multiplier) {
        Expr logJacobian = unknown.logJacobian()
                .sum()
                .plus(multiplier.log().expand(unknown.site().shape()).sum());
        return new UnconstrainedParameter(
                unknown.site(), unknown.coordinates(), unknown.value().times(multiplier), logJacobian, unknown.start());
    }

    private static Expr getSd(UnconstrainedParameter unknown) {
        return ((Normal) unknown.site().distribution()).sd();
    }
}
