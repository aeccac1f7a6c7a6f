package parallax.rewrite.internal.gaussian;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Tensor;

/** One point of a density, as known values for its coordinates and for its sites' variables. */
record SiteEstimate(Map<Expr, Expr> values) {
    /** Where the engines start. */
    static SiteEstimate ofStart(FactorGraph joint) {
        Map<Expr, Expr> coordinates = new HashMap<>();
        for (UnconstrainedParameter unknown : joint.unknowns()) {
            Expr block = unknown.coordinates();
            coordinates.put(block, unknown.start().centre().expand(block.shape()));
        }
        return of(joint, coordinates);
    }

    /** Declines a density that has no estimate. If the model is at fault, its fit as written will say why. */
    static SiteEstimate find(FactorGraph joint, Function<FactorGraph, Map<Expr, Tensor>> estimator)
            throws RewriteNotApplicableException {
        Map<Expr, Expr> coordinates = new HashMap<>();
        try {
            estimator.apply(joint).forEach((block, cells) -> coordinates.put(block, Expr.of(cells)));
        } catch (BadInputException notFinite) {
            throw new RewriteNotApplicableException("the density is not finite with its precision matrix factorised");
        }
        return of(joint, coordinates);
    }

    private static SiteEstimate of(FactorGraph joint, Map<Expr, Expr> coordinates) {
        List<Expr> sites =
                joint.unknowns().stream().map(unknown -> unknown.site().value()).toList();
        Iterator<Expr> siteValues =
                Graphs.substitute(joint.inCoordinates(sites), coordinates).iterator();
        Map<Expr, Expr> values = new HashMap<>(coordinates);
        sites.forEach(site -> values.put(site, siteValues.next()));
        return new SiteEstimate(values);
    }

    /** The same point with these values added or replaced. */
    SiteEstimate with(Map<Expr, Expr> others) {
        Map<Expr, Expr> all = new HashMap<>(values);
        all.putAll(others);
        return new SiteEstimate(all);
    }

    Expr evaluate(Expr expression) {
        return Graphs.substitute(expression, values);
    }

    List<Expr> evaluate(List<Expr> expressions) {
        return Graphs.substitute(expressions, values);
    }
}
