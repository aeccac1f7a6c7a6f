package parallax.compiler.tile;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.graph.Functions;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** Selects the instructions for the tasks of a group. All operands are loaded before any is marked as used. */
final class TileCompiler {
    private final LoopGroup group;
    private final Chunks chunks;
    private final Set<Value> exported;
    private final Assembler code = new Assembler();
    private final Operands operands;

    /** {@code exported} holds the results that a task outside the group reads. */
    TileCompiler(LoopGroup group, Chunks chunks, ConstantTiles constants, Set<Value> exported) {
        this.group = group;
        this.chunks = chunks;
        this.exported = exported;
        this.operands = new Operands(code, constants, group.axis);
    }

    TiledLoop compile() {
        for (Step.Loop loop : group.loops) {
            Shape outer = loop.domain().without(group.axis);
            code.beginLoop(outer.size());
            operands.beginLoop(outer);
            for (Fusion.Pass pass : Fusion.listPasses(group, loop.tasks())) {
                compilePass(pass);
            }
            code.endLoop();
        }
        return new TiledLoop(code.blocks, group.axis.size(), chunks, code.registers, operands.getOffsetRegisterCount());
    }

    private void compilePass(Fusion.Pass pass) {
        Task task = pass.tasks().get(0);
        if (Fusion.isFusible(task, group)) {
            compileKernel(pass);
        } else if (task instanceof Task.Apply apply) {
            int first = operands.load(apply.reads().get(0));
            int last = operands.load(apply.reads().get(apply.reads().size() - 1));
            int result = code.createRegister(false, true);
            code.emit(new TabulatedFunction(apply.function(), code.use(first), code.use(last), result));
            define(apply.result(), result);
        } else if (task instanceof Task.Pick pick) {
            define(pick.result(), compilePick(pick));
        } else if (task instanceof Task.Fold fold) {
            compileFold(fold);
        }
    }

    private void compileKernel(Fusion.Pass pass) {
        if (pass.tasks().size() > 1 || !tryMatrixVectorProduct(pass.tasks().get(0))) {
            for (Map.Entry<Value, Integer> result :
                    new KernelBuilder(code, operands).emit(pass).entrySet()) {
                define(result.getKey(), result.getValue());
            }
        }
    }

    private boolean tryMatrixVectorProduct(Task task) {
        List<Value> factors = task instanceof Task.Fold fold ? fold.factors() : List.of();
        for (int side = 0; factors.size() == 2 && side < 2; side++) {
            Value weights = factors.get(1 - side);
            Optional<double[][][]> matrix =
                    operands.isScalar(weights) ? operands.findConstantTiles(factors.get(side)) : Optional.empty();
            if (matrix.isPresent()) {
                int result = code.createRegister(true, true);
                code.emit(new MatrixVectorProduct(matrix.get(), operands.access(weights), result), true);
                define(task.result(), result);
                return true;
            }
        }
        return false;
    }

    /** Stores a result, unless only this group reads it and it can stay in its register. */
    private void define(Value result, int register) {
        boolean isKept = operands.define(result, register);
        if (isKept && exported.contains(result)) {
            code.emitAfterLines(new Moves.Store(code.use(register), operands.access(result)));
        } else if (!isKept && result.hasAddress()) {
            code.emit(new Moves.Store(code.use(register), operands.access(result)));
        }
    }

    private int compilePick(Task.Pick pick) {
        Optional<Integer> offsets = operands.loadOffsets(pick.source().layout(), pick.indices());
        Access source = operands.access(pick.source(), pick.indices());
        int result = code.createRegister(false, true);
        code.emit(
                offsets.isPresent() ? new Moves.Gather(source, offsets.get(), result) : new Moves.Load(source, result));
        return result;
    }

    private void compileFold(Task.Fold fold) {
        Optional<Integer> offsets = operands.loadOffsets(fold.target(), fold.indices());
        Access target = operands.access(
                chunks.hasPartialSum(fold) ? Access.Area.SUMS : Access.Area.WORK,
                new Layout(
                        fold.target().offset() + chunks.getDisplacement(fold),
                        fold.target().strides()),
                fold.indices());
        int x = operands.load(fold.factors().get(0));
        if (fold.factors().size() == 2) {
            int y = operands.load(fold.factors().get(1));
            code.emit(new Reductions.Dot(code.use(x), code.use(y), target));
            return;
        }
        code.use(x);
        code.emit(
                switch (fold.mode()) {
                    case STORE -> new Moves.Store(x, target);
                    case SCATTER ->
                        offsets.isPresent()
                                ? new Moves.ScatterAdd(x, target, offsets.get())
                                : new Moves.AddToMemory(x, target);
                    case SUM -> new Reductions.Sum(x, target);
                    case LOG_SUM, LOG1P_SUM ->
                        new Reductions.SumOfLogs(
                                x,
                                fold.mode() == Task.Mode.LOG1P_SUM,
                                isOdds(fold.factors().get(0)),
                                target);
                    case MAX -> new Reductions.Max(x, target);
                });
    }

    private static boolean isOdds(Value value) {
        return value.producers().size() == 1
                && value.producers().get(0) instanceof Task.Apply apply
                && apply.function() == Functions.ODDS;
    }
}
