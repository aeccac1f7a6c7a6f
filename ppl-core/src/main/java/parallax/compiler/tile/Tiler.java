package parallax.compiler.tile;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Subroutine;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;

/** Replaces the long loops of a schedule with {@link TiledLoop}s, where those are faster. */
public final class Tiler {
    /** How many steps a later loop may overtake to join a group, which bounds the time of this pass. */
    private static final int MAX_DEFERRED_STEPS = 8;

    private final List<Subroutine> subroutines;
    private final ConstantTiles constants;

    /** New tiled loops are added to {@code subroutines}. */
    public Tiler(List<Subroutine> subroutines, double[] constants) {
        this.subroutines = subroutines;
        this.constants = new ConstantTiles(constants);
    }

    public List<Step> tile(List<Step> steps) {
        List<Step> result = new ArrayList<>();
        Deque<Step> remaining = new ArrayDeque<>(steps);
        IdentityHashMap<Task, List<Task>> consumers = new IdentityHashMap<>();
        while (!remaining.isEmpty()) {
            Step step = remaining.pop();
            if (step instanceof Step.Loop loop && LoopGroup.canTile(loop)) {
                if (consumers.isEmpty()) {
                    listConsumers(steps, consumers);
                }
                LoopGroup group = growGroup(loop, remaining);
                Set<Value> exported = findExported(group, consumers);
                if (TilingGain.isPositive(group, exported)) {
                    Chunks chunks = new Chunks(group);
                    subroutines.add(new TileCompiler(group, chunks, constants, exported).compile());
                    result.add(new Step.Tiled(subroutines.size() - 1, chunks.accumulatingFolds));
                } else {
                    result.addAll(group.loops);
                }
            } else if (step instanceof Task.Repeat repeat) {
                result.add(new Task.Repeat(
                        repeat.scan(), repeat.counter(), tile(repeat.body()), repeat.reads(), repeat.result()));
            } else {
                result.add(step);
            }
        }
        return result;
    }

    /** Takes from {@code remaining} the loops that can share tiles with {@code first}. */
    private static LoopGroup growGroup(Step.Loop first, Deque<Step> remaining) {
        LoopGroup group = new LoopGroup(first);
        Deque<Step> deferred = new ArrayDeque<>();
        Set<Task> deferredTasks = Collections.newSetFromMap(new IdentityHashMap<>());
        while (!remaining.isEmpty() && deferred.size() < MAX_DEFERRED_STEPS) {
            Step step = remaining.pop();
            if (step instanceof Step.Loop loop && group.accepts(loop) && !dependsOn(loop, deferredTasks)) {
                group.add(loop);
            } else {
                deferred.push(step);
                deferredTasks.addAll(listTasks(step));
            }
        }
        deferred.forEach(remaining::push);
        return group;
    }

    private static boolean dependsOn(Step.Loop loop, Set<Task> tasks) {
        for (Task task : loop.tasks()) {
            for (Value read : task.reads()) {
                if (!Collections.disjoint(tasks, read.producers())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static void listConsumers(List<Step> steps, IdentityHashMap<Task, List<Task>> consumers) {
        for (Step step : steps) {
            for (Task task : listTasks(step)) {
                consumers.put(task, new ArrayList<>());
                for (Value read : task.reads()) {
                    for (Task producer : read.producers()) {
                        consumers
                                .computeIfAbsent(producer, key -> new ArrayList<>())
                                .add(task);
                    }
                }
            }
        }
    }

    /** The results that a task outside the group reads. */
    private static Set<Value> findExported(LoopGroup group, IdentityHashMap<Task, List<Task>> consumers) {
        Set<Value> exported = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Step.Loop loop : group.loops) {
            for (Task task : loop.tasks()) {
                for (Task consumer : consumers.getOrDefault(task, List.of())) {
                    if (!group.contains(consumer)) {
                        exported.add(task.result());
                    }
                }
            }
        }
        return exported;
    }

    private static List<? extends Task> listTasks(Step step) {
        return step instanceof Step.Loop loop ? loop.tasks() : List.of((Task) step);
    }
}
