package parallax.compiler.tile;

import java.util.HashSet;
import java.util.Set;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.memory.Memory;
import parallax.compiler.optimize.Optimizer;
import parallax.graph.Functions;
import parallax.graph.ScalarFunction;

/**
 * Estimates what tiles save against a fused scalar loop, for each cell and in units of one vectorised multiplication.
 * Arithmetic gains, and each copy into or out of a register loses.
 */
final class TilingGain {
    private static final int COPY = -1;
    private static final int BRANCH_OR_INDEX = -2;
    private static final int ARITHMETIC = 1;
    private static final int DIVISION = 4;

    /** A call in a fused loop also makes it save all its registers. */
    private static final int CALL = 8;

    private static final Set<ScalarFunction> DIVISIONS =
            Set.of(Functions.DIVIDE, Functions.SIGMOID, Optimizer.RECIPROCAL, Optimizer.SQRT);
    private static final Set<ScalarFunction> BRANCHES = Set.of(
            Functions.ABSORBING_MULTIPLY,
            Functions.LESS,
            Functions.AT_MOST,
            Functions.EQUAL,
            Functions.MASK,
            Functions.REQUIRE,
            Functions.RESTRICT,
            Functions.SHIFT,
            Functions.STOP_GRADIENT);

    private TilingGain() {}

    static boolean isPositive(LoopGroup group, Set<Value> exported) {
        double gain = 0;
        Set<Memory.Address> inRegisters = new HashSet<>();
        for (Step.Loop loop : group.loops) {
            for (Task.InLoop task : loop.tasks()) {
                for (Value read : task.reads()) {
                    if (isCopiedIn(read, group) && inRegisters.add(read.address())) {
                        gain += COPY * LoopGroup.countLines(read.layout(), loop.domain());
                    }
                }
                Value result = task.result();
                if (result.hasAddress() && result.layout().stride(group.axis) != 0) {
                    inRegisters.add(result.address());
                    gain += exported.contains(result) ? COPY * result.shape().cells() : 0;
                }
                gain += estimateGain(task) * loop.domain().cells();
            }
        }
        return gain > 0;
    }

    private static boolean isCopiedIn(Value value, LoopGroup group) {
        return value.hasAddress()
                && !value.address().constant()
                && value.layout().stride(group.axis) != 0;
    }

    private static int estimateGain(Task task) {
        if (task instanceof Task.Apply apply) {
            if (DIVISIONS.contains(apply.function())) {
                return DIVISION;
            }
            return Fusion.isVectorizable(task)
                    ? ARITHMETIC
                    : BRANCHES.contains(apply.function()) ? BRANCH_OR_INDEX : CALL;
        } else if (task instanceof Task.Fold fold && fold.indices().isEmpty()) {
            return fold.mode().takesLogs() ? DIVISION : fold.mode().reduces() ? ARITHMETIC : 0;
        }
        return BRANCH_OR_INDEX;
    }
}
