package parallax.inference.internal.conjugacy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Leaf;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.Statistic;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The functions of a trace's point estimates. Each monomial's are multiplied into one, which becomes a node, so that the ELBO is linear in those nodes
 * whatever the functions are.
 */
final class ParametricAtoms {
    private final List<Site.Latent> sites;
    private final Map<Expr, Tensor> initialValues = new HashMap<>();

    /** Rows that lost degrees of freedom, along which a term must show its degree in the data. */
    private final Set<Dim> restrictedRows;

    /** Whether each expression seen so far has no variables but point estimates. */
    private final Map<Expr, Boolean> accepted = new HashMap<>();

    private final Map<Expr, Integer> functionIndices = new LinkedHashMap<>();

    ParametricAtoms(Trace trace, Predicate<Site.Latent> isFixed) {
        sites = trace.sites(Site.Latent.class).stream().filter(isFixed).toList();
        for (Site.Latent site : sites) {
            Expr value = site.isPointEstimate()
                    ? site.draw()
                    : site.distribution().support().anyMember();
            initialValues.put(
                    site.value(), evaluateAtInitialValues(value).value().arranged(site.shape()));
        }
        restrictedRows = trace.residualFractions().keySet();
    }

    List<Site.Latent> getSites() {
        return sites;
    }

    /** The registered functions, by index. */
    List<Expr> getFunctions() {
        return List.copyOf(functionIndices.keySet());
    }

    /** Whether the trace has point estimates, and {@code x} depends on nothing else. */
    boolean accepts(Expr x) {
        if (sites.isEmpty()) {
            return false;
        }
        for (Expr node :
                Graphs.inOrder(List.of(x), parent -> accepted.containsKey(parent) ? List.of() : parent.args())) {
            accepted.putIfAbsent(
                    node,
                    node.op() instanceof Leaf.Variable
                            ? initialValues.containsKey(node)
                            : node.args().stream().allMatch(arg -> accepted.getOrDefault(arg, false)));
        }
        return accepted.getOrDefault(x, false);
    }

    Expr evaluateAtInitialValues(Expr fixed) {
        return fixed.isConstant()
                ? fixed
                : Expr.of(Graphs.evaluate(List.of(fixed), initialValues, new Randomness(0))
                        .get(0));
    }

    /** Returns the function's index. */
    int register(Expr function) {
        return functionIndices.computeIfAbsent(function, key -> functionIndices.size());
    }

    /** The monomial with its parametric atoms replaced by the node of their product, whose id is {@code firstId} plus its index. In the density
     * of a latent {@code site}, that node keeps the dimensions which the site shares with a point estimate, since those may be pruned. */
    Monomial merge(Monomial monomial, Site site, int firstId) {
        Predicate<Dim> isKept = dim -> restrictedRows.contains(dim)
                || (site instanceof Site.Latent
                        && site.shape().contains(dim)
                        && sites.stream().anyMatch(estimate -> estimate.shape().contains(dim)));
        List<Use> remaining = new ArrayList<>(monomial.uses());
        List<Axis> summed = new ArrayList<>(monomial.summed());
        Map<Axis, Dim> dims = new HashMap<>();
        Expr product = null;
        for (Use use : monomial.uses()) {
            if (use.atom() instanceof Atom.Parametric atom) {
                remaining.remove(use);
                Expr factor = align(atom.function(), use.axes(), dims);
                List<Axis> finished = summed.stream()
                        .filter(axis -> dims.containsKey(axis)
                                && !isKept.test(axis.dim())
                                && !monomial.with(remaining).has(axis))
                        .toList();
                Shape over = Shape.of(finished.stream().map(dims::get).toList());
                product = product == null ? factor.sum(over) : Dot.contract(product, factor, over);
                summed.removeAll(finished);
            }
        }
        if (product == null) {
            return monomial;
        }
        Map<Dim, Axis> axes = new HashMap<>();
        dims.forEach((axis, dim) -> axes.put(dim, axis));
        remaining.add(new Use(
                new Atom.Expected(firstId + register(product), Statistic.VALUE),
                product.shape().dims().stream().map(axes::get).toList()));
        return new Monomial(monomial.coefficient(), remaining, summed);
    }

    /** The function along a dimension for each of its axes, which it adds to {@code dims} if the axis has none. */
    private static Expr align(Expr function, List<Axis> axes, Map<Axis, Dim> dims) {
        List<Dim> targets = new ArrayList<>();
        for (Axis axis : axes) {
            if (!dims.containsKey(axis)) {
                dims.put(
                        axis,
                        dims.containsValue(axis.dim())
                                ? axis.dim().named(axis.dim().name() + " " + dims.size())
                                : axis.dim());
            }
            targets.add(dims.get(axis));
        }
        return targets.equals(function.shape().dims())
                ? function
                : Indexing.take(
                        function,
                        function.shape(),
                        targets.stream().map(Expr::index).toList());
    }
}
