package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.compiler.bytecode.RoutineLoader;
import parallax.compiler.bytecode.VectorRoutine;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.loop.VectorKernel;
import parallax.graph.Functions;
import parallax.graph.ScalarFunction;

/** Turns one pass of fused tasks into a call of generated code. */
final class KernelBuilder {
    private final Assembler code;
    private final Operands operands;
    private final List<VectorKernel.Node> nodes = new ArrayList<>();
    private final List<VectorKernel.Output> outputs = new ArrayList<>();
    private final Map<Value, Integer> nodeIndices = new HashMap<>();
    private final List<Integer> arrays = new ArrayList<>();
    private final List<Access> scalars = new ArrayList<>();

    KernelBuilder(Assembler code, Operands operands) {
        this.code = code;
        this.operands = operands;
    }

    /** Emits the pass, and returns the register of each of its outputs. */
    Map<Value, Integer> emit(Fusion.Pass pass) {
        Map<Value, Integer> results = new LinkedHashMap<>();
        for (Task.InLoop task : pass.tasks()) {
            if (task instanceof Task.Apply apply) {
                nodeIndices.put(apply.result(), addApplication(apply.function(), apply.reads()));
            } else if (task instanceof Task.Fold fold) {
                results.put(fold.result(), addAccumulation(fold));
            }
        }
        for (Task.InLoop task : pass.tasks()) {
            if (task instanceof Task.Apply && pass.outputs().contains(task.result())) {
                int register = code.createRegister(false, true);
                outputs.add(new VectorKernel.Output(getNode(task.result()), addArray(register)));
                results.put(task.result(), register);
            }
        }
        int[] registers = new int[arrays.size()];
        for (int i = 0; i < registers.length; i++) {
            registers[i] = code.use(arrays.get(i));
        }
        VectorRoutine routine = RoutineLoader.load(new VectorKernel(nodes, outputs));
        code.emit(new Call(routine, registers, scalars.toArray(new Access[0])));
        return results;
    }

    /** Combines this line's terms with those of the earlier lines, and returns the register that holds them. */
    private int addAccumulation(Task.Fold fold) {
        int register = code.createRegister(true, true);
        code.emit(new Moves.Fill(fold.mode().getIdentity(), register), true);
        int array = addArray(register);
        List<Value> factors = fold.factors();
        int term = factors.size() == 1 ? getNode(factors.get(0)) : addApplication(Functions.MULTIPLY, factors);
        ScalarFunction combine = fold.mode() == Task.Mode.MAX ? Functions.MAX : Functions.ADD;
        int total = add(new VectorKernel.Apply(combine, List.of(add(new VectorKernel.Cell(array)), term)));
        outputs.add(new VectorKernel.Output(total, array));
        return register;
    }

    private int addApplication(ScalarFunction function, List<Value> args) {
        List<Integer> argNodes = new ArrayList<>();
        for (Value arg : args) {
            argNodes.add(getNode(arg));
        }
        return add(new VectorKernel.Apply(function, argNodes));
    }

    private int getNode(Value value) {
        Integer index = nodeIndices.get(value);
        if (index == null) {
            index = add(
                    operands.isScalar(value)
                            ? new VectorKernel.Scalar(addScalar(value))
                            : new VectorKernel.Cell(addArray(operands.load(value))));
            nodeIndices.put(value, index);
        }
        return index;
    }

    private int add(VectorKernel.Node node) {
        nodes.add(node);
        return nodes.size() - 1;
    }

    private int addArray(int register) {
        arrays.add(register);
        return arrays.size() - 1;
    }

    private int addScalar(Value value) {
        scalars.add(operands.access(value));
        return scalars.size() - 1;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Call(VectorRoutine routine, int[] arrays, Access[] scalars) implements Instruction {
        @Override
        public void run(Tile tile) {
            for (int i = 0; i < scalars.length; i++) {
                tile.scratch[i] = scalars[i].readFirst(tile);
            }
            routine.run(tile.registers, arrays, tile.scratch, tile.length);
        }
    }
}
