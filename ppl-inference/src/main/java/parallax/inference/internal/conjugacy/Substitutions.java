package parallax.inference.internal.conjugacy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import parallax.graph.Expr;
import parallax.inference.internal.family.Family;
import parallax.model.Site;
import parallax.tensor.Shape;

/**
 * Changes that an engine makes to the densities of a trace before {@link LogJoint} expands them.
 *
 * @param variables further variables, each of which gets a node
 * @param coordinates for some latent sites, the one of those variables whose node stands for the site
 * @param rewrite puts a log density in terms of those variables
 * @param replaced the sites whose own density is left out
 * @param addedTerms polynomials to add to the log density of a site, each summed over its cells
 */
public record Substitutions(
        List<Variable> variables,
        Map<Site, Expr> coordinates,
        UnaryOperator<Expr> rewrite,
        Set<Site> replaced,
        Map<Site, List<Expr>> addedTerms) {
    static final Substitutions NONE =
            new Substitutions(List.of(), Map.of(), UnaryOperator.identity(), Set.of(), Map.of());

    /** A variable and its node, whose plates are the dimensions outside {@code block}. */
    public record Variable(Expr value, String name, Family family, Shape block) {}
}
