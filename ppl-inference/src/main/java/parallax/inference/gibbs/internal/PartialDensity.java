package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The conditional log density of the coordinates of some non-conjugate sites. All else enters it through statistics, which are computed once in a
 * sweep, so that a gradient need not visit the data.
 *
 * @param statistics each variable of the density but the coordinates, with its value in the sweep
 */
record PartialDensity(Expr logDensity, Map<Expr, Expr> statistics) {
    /** The density along {@code cells}, which are no dimensions, or all of those of a site whose cells {@link #hasIndependentCells} */
    static PartialDensity of(SweepState state, List<UnconstrainedParameter> unknowns, Shape cells) {
        Set<Expr> variables =
                unknowns.stream().map(unknown -> unknown.site().value()).collect(Collectors.toSet());
        SweepState template = new SweepState(state.getModel(), Map.of());
        Map<Expr, Expr> statistics = new LinkedHashMap<>();
        List<Expr> parts = new ArrayList<>();
        for (Term term : state.getModel().terms()) {
            List<Use> functions = term.findFunctionsOf(variables);
            if (functions.isEmpty()) {
                continue;
            }
            List<Axis> axes = functions.stream()
                    .flatMap(use -> use.axes().stream())
                    .distinct()
                    .toList();
            Map<Dim, Axis> targets = new LinkedHashMap<>();
            SweepState.nameAxes(axes).forEach((axis, dim) -> targets.put(dim, axis));
            Expr message = state.sumProduct(term.omit(functions), targets);
            Expr statistic = message.isConstant() ? message : Expr.variable("statistic", message.shape());
            if (!message.isConstant()) {
                statistics.put(statistic, message);
            }
            Use weights = new Use(
                    new Atom.Parametric(statistic),
                    statistic.shape().dims().stream().map(targets::get).toList());
            parts.add(template.sumProduct(
                    new Monomial(1, Monomial.joined(functions, List.of(weights)), axes),
                    findAxes(functions.get(0), cells)));
        }
        for (UnconstrainedParameter unknown : unknowns) {
            Expr logJacobian = template.evaluate(unknown.logJacobian());
            parts.add(logJacobian.sum(logJacobian.shape().without(cells)));
        }
        return new PartialDensity(SweepState.sum(parts), statistics);
    }

    /** Whether the cells of a site are independent given the nodes, whatever the other non-conjugate sites are. */
    static boolean hasIndependentCells(ConditionalModel model, UnconstrainedParameter unknown) {
        Site.Latent site = unknown.site();
        Set<Expr> own = Set.of(site.value());
        Set<Expr> others = model.listNonConjugate().stream()
                .map(other -> other.site().value())
                .filter(variable -> !own.contains(variable))
                .collect(Collectors.toSet());
        Predicate<Expr> isCellwise = node -> own.contains(node)
                || node.op().actsOn().sharedWith(site.shape()).isScalar();
        return site.distribution().eventShape().isScalar()
                && !model.graph().boundsAnother(site)
                && Graphs.variables(List.of(unknown.value())).size() == 1
                && model.terms().stream().allMatch(term -> {
                    List<Use> functions = term.findFunctionsOf(own);
                    return functions.isEmpty()
                            || (term.findFunctionsOf(others).isEmpty()
                                    && Graphs.dependents(
                                                    functions.stream()
                                                            .map(PartialDensity::getFunction)
                                                            .toList(),
                                                    own)
                                            .stream()
                                            .allMatch(isCellwise)
                                    && functions.stream()
                                                    .map(use -> findAxes(use, site.shape()))
                                                    .distinct()
                                                    .count()
                                            == 1
                                    && Set.copyOf(findAxes(functions.get(0), site.shape())
                                                            .values())
                                                    .size()
                                            == site.shape().rank());
                });
    }

    private static Expr getFunction(Use use) {
        return ((Atom.Parametric) use.atom()).function();
    }

    private static Map<Dim, Axis> findAxes(Use function, Shape dims) {
        Map<Dim, Axis> axes = Term.mapAxes(function, getFunction(function).shape());
        axes.keySet().retainAll(dims.dims());
        return axes;
    }
}
