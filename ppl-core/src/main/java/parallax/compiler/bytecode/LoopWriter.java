package parallax.compiler.bytecode;

import static org.objectweb.asm.Opcodes.D2I;
import static org.objectweb.asm.Opcodes.DADD;
import static org.objectweb.asm.Opcodes.DALOAD;
import static org.objectweb.asm.Opcodes.DASTORE;
import static org.objectweb.asm.Opcodes.DMUL;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IMUL;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import parallax.compiler.loop.LoopNest;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.optimize.LogSums;
import parallax.graph.Functions;
import parallax.graph.Indexing;
import parallax.tensor.Layout;

/**
 * Writes one fused loop. Loads are hoisted to the outermost level that fixes their address, and sums run in locals
 * until the level at which theirs changes. A point is a lane's distance from the loop counters, level by level.
 */
final class LoopWriter {
    private static final int NO_COUNTER = -1;

    private final MethodEmitter code;
    private final Step.Loop loop;
    private final LoopNest nest;
    private final int[] counters;
    private final Set<Value> computedHere = new HashSet<>();
    private final Set<Value> hoistable = new LinkedHashSet<>();
    private final List<Task.Fold> folds = new ArrayList<>();

    /** For each value in a local, that local by the constant part of the value's address. */
    private Map<Value, Map<Integer, Integer>> loaded = new HashMap<>();

    /** For each fold, its running results by the constant part of their address. */
    private final IdentityHashMap<Task.Fold, Map<Integer, Integer>> accumulators = new IdentityHashMap<>();

    LoopWriter(MethodEmitter code, Step.Loop loop) {
        this.code = code;
        this.loop = loop;
        this.nest = new LoopNest(loop);
        this.counters = new int[nest.depth()];
        Arrays.fill(counters, NO_COUNTER);
        for (Task.InLoop task : loop.tasks()) {
            List<Value> reads = task.reads();
            hoistable.addAll(task instanceof Task.Pick ? reads.subList(1, reads.size()) : reads);
            if (task instanceof Task.Fold fold) {
                folds.add(fold);
            } else {
                computedHere.add(task.result());
            }
        }
        hoistable.removeAll(computedHere);
    }

    /** Writes the loop. {@code cleared} holds the buffers that earlier loops have already begun to add into. */
    void write(Set<Value> cleared) {
        for (Task.Fold fold : folds) {
            if (!assigns(fold)) {
                clear(code, fold, cleared);
            }
        }
        if (loop.domain().cells() > 0) {
            writeLevel(0, List.of(new int[nest.depth()]));
        }
    }

    private boolean assigns(Task.Fold fold) {
        return switch (fold.mode()) {
            case STORE -> true;
            case SCATTER, LOG_SUM, LOG1P_SUM -> false;
            case SUM, MAX -> nest.visitsOnce(fold.target());
        };
    }

    /** Fills a fold's result with its identity, unless it is among the {@code cleared} buffers, to which it is added. */
    static void clear(MethodEmitter code, Task.Fold fold, Set<Value> cleared) {
        if (cleared.add(fold.result())) {
            int start = fold.result().layout().offset();
            code.pushArray(false);
            code.push(start);
            code.push(start + fold.result().shape().size());
            code.push(fold.mode().getIdentity());
            code.callStatic(Arrays.class, "fill", "([DIID)V");
        }
    }

    private void writeLevel(int level, List<int[]> points) {
        Map<Value, Map<Integer, Integer>> outer = loaded;
        loaded = new HashMap<>(outer);
        for (Value value : hoistable) {
            if (nest.levelOf(value.layout()) == level) {
                loaded.put(value, load(value, points));
            }
        }
        List<Task.Fold> opened = new ArrayList<>();
        for (Task.Fold fold : folds) {
            if (fold.indices().isEmpty() && nest.levelOf(fold.target()) == level) {
                opened.add(fold);
                boolean needsStart = nest.loopsFrom(level) || fold.mode().takesLogs();
                accumulators.put(fold, needsStart ? initializeAccumulators(fold, points) : new LinkedHashMap<>());
            }
        }
        if (level == nest.depth()) {
            for (int[] point : points) {
                writeBody(point);
            }
        } else {
            descend(level, points);
        }
        for (Task.Fold fold : opened) {
            for (Map.Entry<Integer, Integer> result : getAccumulators(fold).entrySet()) {
                pushAddress(false, fold.target(), result.getKey());
                finish(fold, result.getValue());
            }
        }
        loaded = outer;
    }

    private void descend(int level, List<int[]> points) {
        int lanes = nest.lanes(level);
        int looped = nest.size(level) < 2 * lanes ? lanes : nest.size(level) / lanes * lanes;
        if (looped == lanes) {
            writeLevel(level + 1, widen(points, level, 0, lanes));
        } else {
            MethodEmitter.CountedLoop counted = code.beginLoop(looped, lanes);
            counters[level] = counted.counter;
            writeLevel(level + 1, widen(points, level, 0, lanes));
            counters[level] = NO_COUNTER;
            counted.close();
        }
        if (looped < nest.size(level)) {
            writeLevel(level + 1, widen(points, level, looped, nest.size(level)));
        }
    }

    private static List<int[]> widen(List<int[]> points, int level, int from, int to) {
        List<int[]> wider = new ArrayList<>();
        for (int[] point : points) {
            for (int lane = from; lane < to; lane++) {
                int[] moved = point.clone();
                moved[level] = lane;
                wider.add(moved);
            }
        }
        return wider;
    }

    private Map<Integer, Integer> load(Value value, List<int[]> points) {
        Map<Integer, Integer> locals = new HashMap<>();
        for (int[] point : points) {
            int offset = offset(value.layout(), point);
            if (!locals.containsKey(offset)) {
                pushAddress(value.address().constant(), value.layout(), offset);
                code.emitOpcode(DALOAD);
                locals.put(offset, code.storeNew());
            }
        }
        return locals;
    }

    private Map<Integer, Integer> initializeAccumulators(Task.Fold fold, List<int[]> points) {
        Map<Integer, Integer> locals = new LinkedHashMap<>();
        for (int[] point : points) {
            int offset = offset(fold.target(), point);
            if (!locals.containsKey(offset)) {
                code.push(fold.mode() == Task.Mode.LOG_SUM ? 1.0 : fold.mode().getIdentity());
                locals.put(offset, code.storeNew());
            }
        }
        return locals;
    }

    private void writeBody(int[] point) {
        Cell cell = new Cell(point);
        for (Task.InLoop task : loop.tasks()) {
            if (task instanceof Task.Fold fold) {
                writeFold(fold, cell);
                continue;
            }
            if (task instanceof Task.Apply apply) {
                code.apply(apply.function(), cell.localsOf(apply.reads()));
            } else if (task instanceof Task.Pick pick) {
                cell.pushAddress(
                        pick.source().address().constant(), pick.source().layout(), pick.indices());
                code.emitOpcode(DALOAD);
            }
            int local = code.storeNew();
            cell.computed.put(task.result(), local);
            if (task.result().hasAddress()) {
                cell.pushAddress(false, task.result().layout(), List.of());
                code.load(local);
                code.emitOpcode(DASTORE);
            }
        }
    }

    private void writeFold(Task.Fold fold, Cell cell) {
        int[] factors = cell.localsOf(fold.factors());
        if (!fold.indices().isEmpty()) {
            cell.pushAddress(false, fold.target(), fold.indices());
            finish(fold, factors[0]);
            return;
        }
        int offset = offset(fold.target(), cell.point);
        Integer accumulator = getAccumulators(fold).get(offset);
        if (accumulator != null && fold.mode().takesLogs()) {
            pushAddress(false, fold.target(), offset);
            code.load(accumulator);
            code.load(factors[0]);
            code.callStatic(LogSums.class, fold.mode() == Task.Mode.LOG_SUM ? "multiply" : "compound", "([DIDD)D");
            code.store(accumulator);
            return;
        }
        code.load(factors[0]);
        if (factors.length == 2) {
            code.load(factors[1]);
            code.emitOpcode(DMUL);
        }
        if (accumulator == null) {
            getAccumulators(fold).put(offset, code.storeNew());
        } else {
            combine(fold, accumulator);
            code.store(accumulator);
        }
    }

    /** With an address on the stack, writes a local's value there or combines it with what is there. */
    private void finish(Task.Fold fold, int local) {
        if (assigns(fold)) {
            code.load(local);
        } else {
            code.emitOpcode(DUP2);
            code.emitOpcode(DALOAD);
            combine(fold, local);
        }
        code.emitOpcode(DASTORE);
    }

    private void combine(Task.Fold fold, int local) {
        code.load(local);
        if (fold.mode() == Task.Mode.LOG_SUM) {
            code.callStatic(Math.class, "log", "(D)D");
        } else if (fold.mode() == Task.Mode.LOG1P_SUM) {
            code.callStatic(Functions.class, "log1p", "(D)D");
        }
        if (fold.mode() == Task.Mode.MAX) {
            code.callStatic(Math.class, "max", "(DD)D");
        } else {
            code.emitOpcode(DADD);
        }
    }

    private Map<Integer, Integer> getAccumulators(Task.Fold fold) {
        return Objects.requireNonNull(accumulators.get(fold));
    }

    private int offset(Layout layout, int[] point) {
        int offset = layout.offset();
        for (int level = 0; level < point.length; level++) {
            offset += nest.stride(layout, level) * point[level];
        }
        return offset;
    }

    private void pushAddress(boolean constant, Layout layout, int offset) {
        code.pushArray(constant);
        code.push(offset);
        for (int level = 0; level < counters.length; level++) {
            if (counters[level] != NO_COUNTER && nest.stride(layout, level) != 0) {
                code.pushCounter(counters[level]);
                addScaled(nest.stride(layout, level));
            }
        }
    }

    private void addScaled(int stride) {
        if (stride != 1) {
            code.push(stride);
            code.emitOpcode(IMUL);
        }
        code.emitOpcode(IADD);
    }

    /** One lane of the innermost body. */
    private final class Cell {
        final int[] point;
        final Map<Value, Integer> computed = new HashMap<>();

        Cell(int[] point) {
            this.point = point;
        }

        int[] localsOf(List<Value> values) {
            int[] locals = new int[values.size()];
            for (int i = 0; i < locals.length; i++) {
                locals[i] = localOf(values.get(i));
            }
            return locals;
        }

        int localOf(Value value) {
            Map<Integer, Integer> locals = loaded.get(value);
            return Objects.requireNonNull(
                    locals == null ? computed.get(value) : locals.get(offset(value.layout(), point)));
        }

        void pushAddress(boolean constant, Layout layout, List<Task.Index> indices) {
            LoopWriter.this.pushAddress(constant, layout, offset(layout, point));
            for (Task.Index index : indices) {
                code.load(localOf(index.position()));
                if (index.isInRange()) {
                    code.emitOpcode(D2I);
                } else {
                    code.push(index.size());
                    code.callStatic(Indexing.class, "position", "(DI)I");
                }
                addScaled(index.stride());
            }
        }
    }
}
