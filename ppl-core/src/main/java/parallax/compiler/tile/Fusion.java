package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.optimize.LogSums;
import parallax.compiler.optimize.Optimizer;
import parallax.graph.Functions;
import parallax.graph.ScalarFunction;

/** Divides the tasks of one loop into passes. Arithmetic shares a pass as far as the JIT will still vectorise it. */
final class Fusion {
    /** HotSpot vectorises a loop of at most 60 nodes (LoopUnrollLimit), of which the loop itself takes about 15. */
    private static final int MAX_NODES = 45;

    private static final int NODES_PER_LOAD = 5;
    private static final int NODES_PER_STORE = 6;
    private static final int NODES_PER_ACCUMULATION = 4;

    /** The functions without a branch, by their number of nodes. Any other shares a pass only with its like. */
    private static final Map<ScalarFunction, Integer> VECTORIZABLE = Map.of(
            Functions.ADD, 1,
            Functions.SUBTRACT, 1,
            Functions.MULTIPLY, 1,
            Functions.DIVIDE, 1,
            Functions.ABS, 1,
            Functions.MAX, 1,
            Functions.SIGMOID, 2,
            Optimizer.RECIPROCAL, 1,
            Optimizer.SQRT, 1,
            LogSums.PAST_SATURATION, 2);

    /** Tasks that run in one pass, and those of their results that are needed after it. */
    record Pass(List<Task.InLoop> tasks, Set<Value> outputs) {}

    private final LoopGroup group;
    private final List<Task.InLoop> remaining;
    private final Map<Value, Integer> readCounts;

    private Fusion(LoopGroup group, List<Task.InLoop> tasks) {
        this.group = group;
        this.remaining = new ArrayList<>(tasks);
        this.readCounts = countReads(tasks);
    }

    static List<Pass> listPasses(LoopGroup group, List<Task.InLoop> tasks) {
        Fusion fusion = new Fusion(group, tasks);
        List<Pass> passes = new ArrayList<>();
        while (!fusion.remaining.isEmpty()) {
            Pass pass = fusion.createPass(fusion.selectTasks());
            Set<Task> done = Collections.newSetFromMap(new IdentityHashMap<>());
            done.addAll(pass.tasks);
            fusion.remaining.removeAll(done);
            passes.add(pass);
        }
        return passes;
    }

    /** Whether a task becomes part of a generated kernel. Each other task has an instruction of its own. */
    static boolean isFusible(Task task, LoopGroup group) {
        return task instanceof Task.Apply apply
                ? !TabulatedFunction.FUNCTIONS.contains(apply.function())
                : task instanceof Task.Fold fold && group.reducesAcrossLines(fold);
    }

    /** A task that cannot be fused runs as soon as it is ready, so that its consumers can join the next pass. */
    private List<Task.InLoop> selectTasks() {
        Set<Value> pending = new HashSet<>();
        for (Task.InLoop task : remaining) {
            if (!isFusible(task, group) && !readsAny(task, pending)) {
                return List.of(task);
            }
            pending.add(task.result());
        }
        List<Task.InLoop> selected = new ArrayList<>();
        Set<Value> skipped = new HashSet<>();
        boolean isVectorized = isVectorizable(remaining.get(0));
        for (Task.InLoop task : remaining) {
            selected.add(task);
            if (!isFusible(task, group)
                    || isVectorizable(task) != isVectorized
                    || readsAny(task, skipped)
                    || countNodes(createPass(selected)) > MAX_NODES) {
                skipped.add(selected.remove(selected.size() - 1).result());
            }
        }
        return selected;
    }

    private Pass createPass(List<Task.InLoop> tasks) {
        Map<Value, Integer> readCountsInPass = countReads(tasks);
        Set<Value> outputs = new HashSet<>();
        for (Task task : tasks) {
            if (task.result().hasAddress()
                    || readCountsInPass.getOrDefault(task.result(), 0) < readCounts.getOrDefault(task.result(), 0)) {
                outputs.add(task.result());
            }
        }
        return new Pass(tasks, outputs);
    }

    private static Map<Value, Integer> countReads(List<Task.InLoop> tasks) {
        Map<Value, Integer> counts = new HashMap<>();
        for (Task task : tasks) {
            for (Value read : task.reads()) {
                counts.put(read, counts.getOrDefault(read, 0) + 1);
            }
        }
        return counts;
    }

    private int countNodes(Pass pass) {
        int count = NODES_PER_STORE * pass.outputs.size();
        Set<Value> available = new HashSet<>();
        for (Task task : pass.tasks) {
            for (Value read : task.reads()) {
                boolean isScalar = read.hasAddress() && read.layout().stride(group.axis) == 0;
                count += available.add(read) && !isScalar ? NODES_PER_LOAD : 0;
            }
            available.add(task.result());
            count += task instanceof Task.Apply apply
                    ? VECTORIZABLE.getOrDefault(apply.function(), 1)
                    : NODES_PER_ACCUMULATION;
        }
        return count;
    }

    static boolean isVectorizable(Task task) {
        return !(task instanceof Task.Apply apply) || VECTORIZABLE.containsKey(apply.function());
    }

    private static boolean readsAny(Task task, Set<Value> values) {
        for (Value read : task.reads()) {
            if (values.contains(read)) {
                return true;
            }
        }
        return false;
    }
}
