package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** Loops along one long axis, in which a cell depends only on cells at the same position, so that they can share tiles. */
final class LoopGroup {
    /** Along a shorter axis, starting each pass costs more than vector instructions save. */
    private static final int MIN_AXIS_LENGTH = 64;

    final Dim axis;
    final List<Step.Loop> loops = new ArrayList<>();
    private final Set<Task> tasks = Collections.newSetFromMap(new IdentityHashMap<>());

    LoopGroup(Step.Loop first) {
        axis = getAxis(first);
        add(first);
    }

    static boolean canTile(Step.Loop loop) {
        if (loop.domain().isScalar()
                || loop.domain().cells() == 0
                || getAxis(loop).size() < MIN_AXIS_LENGTH) {
            return false;
        }
        for (Task.InLoop task : loop.tasks()) {
            if (task instanceof Task.Fold fold && !canTile(fold, getAxis(loop))) {
                return false;
            }
        }
        return true;
    }

    /** A product of two matrices is left to a generated loop, which keeps a block of it in registers. */
    private static boolean canTile(Task.Fold fold, Dim axis) {
        Shape outer = fold.domain().without(axis);
        if (!fold.mode().reduces()) {
            return true;
        } else if (fold.target().stride(axis) != 0) {
            return !fold.mode().takesLogs() && countLines(fold.target(), outer) == 1;
        }
        boolean isMatrixProduct = fold.factors().size() == 2;
        for (Value factor : fold.factors()) {
            isMatrixProduct &= factor.hasAddress() && countLines(factor.layout(), outer) < outer.cells();
        }
        return !isMatrixProduct || outer.rank() < 2;
    }

    /** The number of distinct lines that a value has along the {@code outer} dimensions. */
    static long countLines(Layout layout, Shape outer) {
        long count = 1;
        for (Dim dim : outer) {
            count *= layout.stride(dim) == 0 ? 1 : dim.size();
        }
        return count;
    }

    private static Dim getAxis(Step.Loop loop) {
        return loop.domain().get(loop.domain().rank() - 1);
    }

    boolean accepts(Step.Loop loop) {
        if (!canTile(loop) || !getAxis(loop).equals(axis)) {
            return false;
        }
        for (Task.InLoop task : loop.tasks()) {
            for (Value read : task.reads()) {
                for (Task producer : read.producers()) {
                    if (tasks.contains(producer) && !readsSameTile(task, read, producer)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private boolean readsSameTile(Task consumer, Value read, Task producer) {
        boolean isCompleteByTile =
                !(producer instanceof Task.Fold fold) || fold.mode().reduces();
        boolean isPicked = consumer instanceof Task.Pick pick && pick.source().equals(read);
        return isCompleteByTile
                && !isPicked
                && read.layout().stride(axis) != 0
                && read.layout().equals(producer.result().layout());
    }

    void add(Step.Loop loop) {
        loops.add(loop);
        tasks.addAll(loop.tasks());
    }

    boolean contains(Task task) {
        return tasks.contains(task);
    }

    List<Task.Fold> listFolds() {
        List<Task.Fold> folds = new ArrayList<>();
        for (Step.Loop loop : loops) {
            for (Task task : loop.tasks()) {
                if (task instanceof Task.Fold fold) {
                    folds.add(fold);
                }
            }
        }
        return folds;
    }

    /** Whether a fold runs across lines, and so completes each tile of its result in a register. */
    boolean reducesAcrossLines(Task.Fold fold) {
        return fold.mode().reduces() && fold.target().stride(axis) != 0;
    }
}
