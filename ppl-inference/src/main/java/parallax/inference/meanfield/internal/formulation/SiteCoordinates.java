package parallax.inference.meanfield.internal.formulation;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import parallax.distribution.MeanAndVariance;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.meanfield.internal.quadrature.GaussHermiteRule;
import parallax.model.Site;

/**
 * A variable that the approximation describes in place of a site.
 *
 * @param value the site in terms of {@code variable}, and maybe of other sites
 * @param inverse the variable in terms of the sites
 */
public record SiteCoordinates(Expr variable, Expr value, Expr inverse) {
    private static final int POINT_COUNT = 31;

    /** A site that is its own coordinates. */
    static SiteCoordinates of(Site site) {
        return new SiteCoordinates(site.value(), site.value(), site.value());
    }

    /** The site's moments, given those of its Gaussian variable; empty unless it is a cellwise function of that alone. */
    public Optional<MeanAndVariance> computeMoments(Expr mean, Expr variance) {
        if (value.equals(variable)) {
            return Optional.of(new MeanAndVariance(mean, variance));
        } else if (!Graphs.inOrder(List.of(value)).stream()
                .allMatch(node -> node.equals(variable) || node.isConstant() || node.op() instanceof Elementwise)) {
            return Optional.empty();
        }
        GaussHermiteRule rule = GaussHermiteRule.of(POINT_COUNT);
        Function<List<Expr>, Expr> site = arguments -> Graphs.substitute(value, Map.of(variable, arguments.get(0)));
        Expr expected = rule.integrate(site, List.of(mean), List.of(variance.sqrt()));
        return Optional.of(new MeanAndVariance(
                expected,
                rule.integrate(
                        site.andThen(cell -> cell.minus(expected).square()), List.of(mean), List.of(variance.sqrt()))));
    }
}
