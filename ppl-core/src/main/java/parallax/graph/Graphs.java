package parallax.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Walks over graphs. None recurses, so a graph of any depth is safe. */
public final class Graphs {
    static final int PRINT_DEPTH = 5;

    private Graphs() {}

    /** Every node under the roots, once, with arguments before their users. */
    public static List<Expr> inOrder(Collection<Expr> roots) {
        return inOrder(roots, Expr::args);
    }

    /** As {@link #inOrder(Collection)}, where {@code children} gives the nodes to visit under each. */
    public static List<Expr> inOrder(Collection<Expr> roots, Function<Expr, List<Expr>> children) {
        List<Expr> order = new ArrayList<>();
        Set<Expr> seen = new HashSet<>();
        Deque<Expr> path = new ArrayDeque<>();
        Deque<Iterator<Expr>> pending = new ArrayDeque<>();
        pending.push(roots.iterator());
        while (pending.element().hasNext() || !path.isEmpty()) {
            if (!pending.element().hasNext()) {
                pending.pop();
                order.add(path.pop());
                continue;
            }
            Expr next = pending.element().next();
            if (seen.add(next)) {
                path.push(next);
                pending.push(children.apply(next).iterator());
            }
        }
        return order;
    }

    /** The dimensions of {@code variable} along which some operation on the way to the roots ties its cells together. */
    public static Shape findTiedDims(Collection<Expr> roots, Expr variable) {
        return dependents(roots, Set.of(variable)).stream()
                .filter(node -> !node.equals(variable))
                .map(node -> variable.shape().sharedWith(node.op().actsOn()))
                .reduce(Shape.SCALAR, Shape::with);
    }

    /** The nodes under the roots that are, or are computed from, one of {@code sources}; arguments come first. */
    public static Set<Expr> dependents(Collection<Expr> roots, Set<Expr> sources) {
        Set<Expr> dependents = new LinkedHashSet<>();
        for (Expr node : inOrder(roots)) {
            if (sources.contains(node) || !Collections.disjoint(dependents, node.args())) {
                dependents.add(node);
            }
        }
        return dependents;
    }

    /** The unknowns that the roots are computed from. */
    public static Set<Expr> variables(Collection<Expr> roots) {
        Set<Expr> variables = new LinkedHashSet<>(inOrder(roots));
        variables.removeIf(node -> !(node.op() instanceof Leaf.Variable));
        return variables;
    }

    /** Whether the value involves a random draw. */
    public static boolean isRandom(Expr root) {
        for (Expr node : inOrder(List.of(root))) {
            if (node.op() instanceof Draw || (node.op() instanceof Scan scan && isRandom(scan.body()))) {
                return true;
            }
        }
        return false;
    }

    /** The graph with some nodes replaced. A replacement may have more dimensions, and then so has what uses it. */
    public static Expr substitute(Expr root, Map<Expr, Expr> replacements) {
        return substitute(List.of(root), replacements).get(0);
    }

    /** Several graphs with some nodes replaced, still sharing what they shared. */
    public static List<Expr> substitute(List<Expr> roots, Map<Expr, Expr> replacements) {
        Map<Expr, Expr> rebuilt = new HashMap<>();
        for (Expr node : inOrder(roots, node -> replacements.containsKey(node) ? List.of() : node.args())) {
            Expr replacement = replacements.get(node);
            rebuilt.put(node, replacement == null ? node.over(lookUp(node.args(), rebuilt)) : replacement);
        }
        return lookUp(roots, rebuilt);
    }

    /** Like {@link #substitute}, but definitions may use one another, as long as they form no cycle. */
    public static List<Expr> resolve(List<Expr> roots, Map<Expr, Expr> definitions) {
        Function<Expr, List<Expr>> parts =
                node -> definitions.containsKey(node) ? List.of(definitions.get(node)) : node.args();
        Map<Expr, Expr> rebuilt = new HashMap<>();
        for (Expr node : inOrder(roots, parts)) {
            List<Expr> args = lookUp(parts.apply(node), rebuilt);
            rebuilt.put(node, definitions.containsKey(node) ? args.get(0) : node.over(args));
        }
        return lookUp(roots, rebuilt);
    }

    /** Rebuilds the graphs from the leaves up, passing each node through {@code rule} once its arguments are done. */
    public static List<Expr> transform(List<Expr> roots, UnaryOperator<Expr> rule) {
        Map<Expr, Expr> rebuilt = new HashMap<>();
        for (Expr node : inOrder(roots)) {
            rebuilt.put(node, rule.apply(node.over(lookUp(node.args(), rebuilt))));
        }
        return lookUp(roots, rebuilt);
    }

    /** The plain value of each root, node by node and without compiling, given the values of its unknowns. */
    public static List<Tensor> evaluate(List<Expr> roots, Map<Expr, Tensor> known, Randomness randomness) {
        Map<Expr, Tensor> values = new HashMap<>();
        for (Expr node : inOrder(roots, node -> known.containsKey(node) ? List.of() : node.args())) {
            Tensor given = known.get(node);
            values.put(
                    node,
                    given == null
                            ? node.op().evaluate(lookUp(node.args(), values), node.shape(), randomness)
                            : given.arranged(node.shape()));
        }
        return lookUp(roots, values);
    }

    /** What a walk has recorded for each of these nodes, all of which it has passed. */
    public static <T> List<T> lookUp(List<Expr> nodes, Map<Expr, T> results) {
        List<T> found = new ArrayList<>(nodes.size());
        for (Expr node : nodes) {
            found.add(Objects.requireNonNull(results.get(node)));
        }
        return found;
    }

    /** Writes the top {@code depth} levels of an expression as a formula. */
    static String print(Expr node, int depth) {
        String name = node.op().name();
        if (node.args().isEmpty()) {
            return name;
        } else if (depth == 0) {
            return "...";
        }
        boolean carriesOdds = node.is(Functions.SIGMOID) || node.is(Functions.SOFTPLUS);
        List<Expr> shown = carriesOdds ? node.args().subList(0, 1) : node.args();
        List<String> args = shown.stream().map(arg -> print(arg, depth - 1)).toList();
        if (Character.isLetter(name.charAt(0))) {
            return name + "(" + String.join(", ", args) + ")";
        }
        String infix = String.join(" " + name + " ", args);
        return depth == PRINT_DEPTH ? infix : "(" + infix + ")";
    }
}
