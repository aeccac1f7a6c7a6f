package parallax.graph;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.graph.internal.ScanScope;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The states that a recurrence passes through.
 *
 * <pre>{@code
 * Expr level = States.scan(day, start, previous -> previous.times(decay).plus(rain)).after();
 * Expr walk = States.scan(day, start, previous -> m.sample("walk", Normal.meanSd(previous, sd))).after();
 * }</pre>
 *
 * A step reads any value that varies along the dimension, here {@code rain}, at its own position. A site that a step declares has
 * one value per step, and so gains the dimension. The step function may be called several times.
 *
 * @param before the state that each step starts from, the first being the initial one
 * @param after the state that each step ends with
 * @param last the state after the final step
 */
public record States(Expr before, Expr after, Expr last) {
    /** Runs {@code step} along {@code time}, from the first position to the last. */
    public static States scan(Dim time, Expr initial, UnaryOperator<Expr> step) {
        return scan(time, List.of(initial), state -> List.of(step.apply(state.get(0))))
                .get(0);
    }

    /** Runs a recurrence whose state has several parts. Each part has the dimensions of its initial value and of its updates. */
    public static List<States> scan(Dim time, List<Expr> initial, UnaryOperator<List<Expr>> step) {
        initial.forEach(part -> Scan.requireInitialState(time, part));
        ScanScope scope = new ScanScope(time);
        List<Shape> shapes = initial.stream().map(Expr::shape).toList();
        while (true) {
            List<Expr> state =
                    shapes.stream().map(shape -> Expr.variable("state", shape)).toList();
            List<Expr> next = scope.runProvisionally(() -> step.apply(state));
            if (next.size() != state.size()) {
                throw new BadInputException(
                        "A step returned " + next.size() + " parts for a state of " + state.size() + ".");
            }
            // A state broadcasts against what the step reads, and may so turn out wider than its initial value.
            List<Shape> widened = IntStream.range(0, state.size())
                    .mapToObj(part ->
                            state.get(part).shape().with(next.get(part).shape().without(time)))
                    .toList();
            if (widened.equals(shapes)) {
                List<States> states = new Lowering(time, initial, state, next).lowerAll();
                scope.recordSites(
                        () -> step.apply(states.stream().map(States::before).toList()));
                return states;
            }
            shapes = widened;
        }
    }

    /**
     * Turns one traced step into graphs for all steps. Only parts of the state that depend on themselves need a loop; any other is
     * computed for all steps at once, and lagged.
     */
    private record Lowering(Dim time, List<Expr> initial, List<Expr> state, List<Expr> next) {
        List<States> lowerAll() {
            Map<Integer, States> lowered = new TreeMap<>();
            Map<Expr, Expr> befores = new HashMap<>();
            List<BitSet> inputs = findInputs();
            while (lowered.size() < state.size()) {
                int part = IntStream.range(0, state.size())
                        .filter(index -> !lowered.containsKey(index))
                        .boxed()
                        .min(Comparator.comparingInt(index -> inputs.get(index).cardinality()
                                + (inputs.get(index).get(index) ? 0 : 1)))
                        .orElseThrow();
                boolean isRecurrent = !inputs.get(part).isEmpty();
                List<Integer> group =
                        isRecurrent ? inputs.get(part).stream().boxed().toList() : List.of(part);
                List<Expr> updates = Graphs.substitute(select(next, group), befores);
                List<States> states = isRecurrent ? buildLoop(group, updates) : List.of(buildLag(part, updates.get(0)));
                for (int i = 0; i < group.size(); i++) {
                    int index = group.get(i);
                    lowered.put(index, states.get(i));
                    befores.put(state.get(index), states.get(i).before);
                    inputs.forEach(parts -> parts.clear(index));
                }
            }
            return List.copyOf(lowered.values());
        }

        /** For each part, the parts that it depends on over any number of steps. */
        private List<BitSet> findInputs() {
            // Parts that share a random draw must be computed together, or each would draw anew.
            boolean isRandom = Graphs.dependents(next, Set.copyOf(state)).stream()
                    .anyMatch(node -> node.op() instanceof Draw
                            || (node.op() instanceof Scan scan && Graphs.isRandom(scan.body())));
            List<BitSet> inputs = new ArrayList<>();
            for (Expr update : next) {
                Set<Expr> variables = Graphs.variables(List.of(update));
                BitSet parts = new BitSet();
                IntStream.range(0, state.size())
                        .filter(part -> isRandom || variables.contains(state.get(part)))
                        .forEach(parts::set);
                inputs.add(parts);
            }
            for (int via = 0; via < state.size(); via++) {
                for (BitSet parts : inputs) {
                    if (parts.get(via)) {
                        parts.or(inputs.get(via));
                    }
                }
            }
            return inputs;
        }

        private States buildLag(int part, Expr update) {
            Shape shape = Shape.of(time).with(state.get(part).shape());
            Expr after = update.expand(shape);
            return time.size() == 0
                    ? new States(after, after, initial.get(part).expand(shape.without(time)))
                    : new States(Indexing.lag(after, time, initial.get(part)), after, after.at(time, time.size() - 1));
        }

        /** Several parts are packed end to end into one state, which is repeated along the dimensions that they share. */
        private List<States> buildLoop(List<Integer> group, List<Expr> updates) {
            List<Expr> variables = select(state, group);
            if (group.size() == 1) {
                return List.of(buildScan(
                        initial.get(group.get(0)),
                        previous -> Graphs.substitute(updates.get(0), Map.of(variables.get(0), previous))));
            }
            Shape shared = variables.stream()
                    .map(Expr::shape)
                    .reduce(Shape::sharedWith)
                    .orElseThrow()
                    .with(ScanScope.getTimeDims());
            List<Shape> blocks =
                    variables.stream().map(part -> part.shape().without(shared)).toList();
            Dim packed = createPackedDim(blocks, updates);
            States whole = buildScan(pack(packed, select(initial, group), blocks), previous -> {
                Map<Expr, Expr> parts = new HashMap<>();
                for (int i = 0; i < blocks.size(); i++) {
                    parts.put(
                            variables.get(i),
                            unpack(previous, packed, blocks, i)
                                    .expand(variables.get(i).shape()));
                }
                return pack(packed, Graphs.substitute(updates, parts), blocks);
            });
            return IntStream.range(0, blocks.size())
                    .mapToObj(i -> new States(
                            unpack(whole.before, packed, blocks, i),
                            unpack(whole.after, packed, blocks, i),
                            unpack(whole.last, packed, blocks, i)))
                    .toList();
        }

        /** Its name differs from that of any other packed state that the step uses. */
        private Dim createPackedDim(List<Shape> blocks, List<Expr> updates) {
            List<String> usedNames = Graphs.inOrder(updates).stream()
                    .flatMap(node -> node.shape().dims().stream())
                    .map(Dim::name)
                    .distinct()
                    .toList();
            Dim packed = Dim.of(
                    time.name() + " state",
                    blocks.stream().mapToInt(Shape::size).sum());
            while (usedNames.contains(packed.name())) {
                packed = packed.twin();
            }
            return packed;
        }

        private States buildScan(Expr start, UnaryOperator<Expr> step) {
            Expr history = Scan.of(time, false, start, step);
            Dim boundaries = history.shape().get(0);
            return new States(
                    history.slice(boundaries, 0, time),
                    history.slice(boundaries, 1, time),
                    history.at(boundaries, time.size()));
        }

        private static Expr pack(Dim packed, List<Expr> parts, List<Shape> blocks) {
            return Indexing.join(
                    packed,
                    IntStream.range(0, parts.size())
                            .mapToObj(i -> parts.get(i).expand(blocks.get(i)))
                            .toList(),
                    blocks);
        }

        private static Expr unpack(Expr whole, Dim packed, List<Shape> blocks, int index) {
            int start = blocks.stream().limit(index).mapToInt(Shape::size).sum();
            return whole.take(packed, Indexing.flatIndex(start, blocks.get(index)));
        }

        private static List<Expr> select(List<Expr> parts, List<Integer> indices) {
            return indices.stream().map(parts::get).toList();
        }
    }
}
