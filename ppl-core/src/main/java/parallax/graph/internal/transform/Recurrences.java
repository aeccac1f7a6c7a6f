package parallax.graph.internal.transform;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Leaf;
import parallax.graph.Scan;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Resolves definitions that refer to their own earlier steps, such as the draw of a site whose distribution depends on its last
 * value. Each cycle of definitions becomes one scan, whose state holds what the lags and scans in the cycle pass from step to step.
 */
public final class Recurrences {
    private final Set<Expr> cycle;
    private final List<Expr> keys;

    /** The definitions in the cycle, and the resolved value of each node that it reads. */
    private final Map<Expr, Expr> definitions = new HashMap<>();

    private Recurrences(List<Expr> nodes, Map<Expr, Expr> allDefinitions, Map<Expr, Expr> resolved) {
        cycle = new LinkedHashSet<>(nodes);
        keys = nodes.stream().filter(allDefinitions::containsKey).toList();
        for (Expr node : nodes) {
            for (Expr input : getInputs(node, allDefinitions)) {
                Expr value = resolved.get(input);
                if (value != null && !value.equals(input)) {
                    definitions.put(input, value);
                }
            }
        }
        keys.forEach(key -> definitions.put(key, Objects.requireNonNull(allDefinitions.get(key))));
    }

    /** Like {@link Graphs#resolve}, but definitions may form cycles through {@link Indexing#lag} and the earlier states of a scan. */
    public static List<Expr> resolve(List<Expr> roots, Map<Expr, Expr> definitions) {
        Map<Expr, Expr> resolved = new HashMap<>();
        for (List<Expr> component : findComponents(roots, definitions)) {
            Expr node = component.get(0);
            if (component.size() == 1) {
                List<Expr> inputs = Graphs.lookUp(getInputs(node, definitions), resolved);
                resolved.put(node, definitions.containsKey(node) ? inputs.get(0) : node.over(inputs));
            } else {
                resolved.putAll(new Recurrences(component, definitions, resolved).solve());
                Iterator<Expr> values = Graphs.substitute(component, resolved).iterator();
                component.forEach(member -> resolved.put(member, values.next()));
            }
        }
        return Graphs.lookUp(roots, resolved);
    }

    private static List<Expr> getInputs(Expr node, Map<Expr, Expr> definitions) {
        Expr definition = definitions.get(node);
        return definition == null ? node.args() : List.of(definition);
    }

    /** The strongly connected components, inputs before their users, by Kosaraju's algorithm where there is a cycle. */
    private static List<List<Expr>> findComponents(List<Expr> roots, Map<Expr, Expr> definitions) {
        List<Expr> order = Graphs.inOrder(roots, node -> getInputs(node, definitions));
        Set<Expr> earlier = new HashSet<>();
        if (order.stream().allMatch(node -> earlier.containsAll(getInputs(node, definitions)) && earlier.add(node))) {
            return order.stream().map(List::of).toList();
        }
        Map<Expr, List<Expr>> users = new HashMap<>();
        for (Expr node : order) {
            for (Expr input : getInputs(node, definitions)) {
                users.computeIfAbsent(input, first -> new ArrayList<>()).add(node);
            }
        }
        Set<Expr> assigned = new HashSet<>();
        List<List<Expr>> components = new ArrayList<>();
        for (int index = order.size() - 1; index >= 0; index--) {
            if (!assigned.contains(order.get(index))) {
                List<Expr> component = Graphs.inOrder(
                        List.of(order.get(index)),
                        node -> users.getOrDefault(node, List.of()).stream()
                                .filter(user -> !assigned.contains(user))
                                .toList());
                assigned.addAll(component);
                components.add(component);
            }
        }
        Collections.reverse(components);
        return components;
    }

    /** The value of each key at all steps. */
    private Map<Expr, Expr> solve() {
        Dim time = cycle.stream()
                .flatMap(node -> findDelayDim(node).stream())
                .distinct()
                .filter(dim -> cycle.stream().allMatch(node -> isCausal(node, dim)))
                .findFirst()
                .orElseThrow(() ->
                        new BadInputException("A value over " + keys.get(0).shape()
                                + " cannot be drawn step by step, because its distribution depends on its own current or later"
                                + " values. Pass earlier values through the state of States.scan."));
        List<Expr> delays = cycle.stream()
                .filter(node -> findDelayDim(node).filter(time::equals).isPresent())
                .toList();
        List<Expr> initial = new ArrayList<>();
        delays.forEach(delay -> initial.add(buildInitialState(delay, time)));
        keys.forEach(key -> initial.add(Expr.fill(0, key.shape().without(time))));
        List<States> states = States.scan(time, initial, state -> buildStep(delays, state));
        Map<Expr, Expr> values = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            values.put(keys.get(i), states.get(delays.size() + i).after());
        }
        return values;
    }

    /** The dimension along which a node passes values from one step to the next, if it does. */
    private Optional<Dim> findDelayDim(Expr node) {
        boolean isBackwards = node.op() instanceof Scan scan && scan.backwards();
        return keys.contains(node) || isBackwards ? Optional.empty() : Scan.findStepDim(node);
    }

    /** Whether a node reads no later step of {@code time}. */
    private boolean isCausal(Expr node, Dim time) {
        if (keys.contains(node)) {
            return true;
        } else if (findDelayDim(node).filter(time::equals).isPresent()) {
            return !(node.op() instanceof Scan && cycle.contains(node.arg(0)));
        } else if (node.op().actsOn().contains(Scan.boundariesOf(time))) {
            return node.op() instanceof Gather
                    && node.arg(0).op() instanceof Scan
                    && node.arg(1).op() instanceof Leaf.Ramp ramp
                    && ramp.shape().equals(Shape.of(time))
                    && ramp.steps().stride(time) == 1;
        }
        return !node.op().actsOn().contains(time);
    }

    private Expr buildInitialState(Expr delay, Dim time) {
        if (delay.op() instanceof Scan scan) {
            return definitions
                    .getOrDefault(delay.arg(0), delay.arg(0))
                    .expand(scan.state().shape());
        }
        // The first step of a lag reads its own value, which is either known data or masked.
        Map<Expr, Expr> known = new HashMap<>(definitions);
        keys.forEach(key -> known.put(key, key.isConstant() ? key : Expr.fill(0, key.shape())));
        return Graphs.substitute(delay.arg(0), known).at(time, 0);
    }

    /** The next state of each delay, and then the value of each key. What is still cyclic belongs to an inner scan. */
    private List<Expr> buildStep(List<Expr> delays, List<Expr> state) {
        Map<Expr, Expr> inStep = new HashMap<>(definitions);
        List<Expr> next = new ArrayList<>();
        for (int i = 0; i < delays.size(); i++) {
            Expr delay = delays.get(i);
            if (delay.op() instanceof Scan scan) {
                Expr update = Graphs.substitute(scan.body(), scan.bind(state.get(i), delay.args()));
                for (Expr node : cycle) {
                    if (node.args().contains(delay) && node.arg(1).op() instanceof Leaf.Ramp slice) {
                        inStep.put(node, slice.steps().offset() == 0 ? state.get(i) : update);
                    }
                }
                next.add(update);
            } else {
                inStep.put(delay, state.get(i));
                next.add(delay.arg(0));
            }
        }
        next.addAll(keys);
        return resolve(next, inStep);
    }
}
