package parallax.compiler.bytecode;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.DALOAD;
import static org.objectweb.asm.Opcodes.DASTORE;
import static org.objectweb.asm.Opcodes.IALOAD;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.compiler.loop.VectorKernel;

/** Writes a {@link VectorRoutine} in the form that the JIT vectorises: operands in locals, and one index for all arrays. */
final class VectorKernelWriter {
    private static final int REGISTERS = 1;
    private static final int ARRAYS = 2;
    private static final int SCALARS = 3;
    private static final int LENGTH = 4;

    private final GeneratedClass generated = new GeneratedClass(VectorRoutine.class);
    private final MethodEmitter code = generated.beginMethod(ACC_PUBLIC, "run", "([[D[I[DI)V", LENGTH + 1);
    private final Map<Integer, Integer> arrayLocals = new HashMap<>();

    GeneratedClass.Definition write(VectorKernel kernel) {
        List<VectorKernel.Node> nodes = kernel.nodes();
        int[] locals = new int[nodes.size()];
        for (int i = 0; i < locals.length; i++) {
            if (nodes.get(i) instanceof VectorKernel.Cell cell) {
                fetchArray(cell.array());
            } else if (nodes.get(i) instanceof VectorKernel.Scalar scalar) {
                code.pushReference(SCALARS);
                code.push(scalar.scalar());
                code.emitOpcode(DALOAD);
                locals[i] = code.storeNew();
            }
        }
        for (VectorKernel.Output output : kernel.outputs()) {
            fetchArray(output.array());
        }
        MethodEmitter.CountedLoop loop = code.beginLoopToLocal(LENGTH);
        for (int i = 0; i < locals.length; i++) {
            if (nodes.get(i) instanceof VectorKernel.Cell cell) {
                pushCell(cell.array(), loop);
                code.emitOpcode(DALOAD);
                locals[i] = code.storeNew();
            } else if (nodes.get(i) instanceof VectorKernel.Apply apply) {
                int[] args = new int[apply.args().size()];
                for (int arg = 0; arg < args.length; arg++) {
                    args[arg] = locals[apply.args().get(arg)];
                }
                code.apply(apply.function(), args);
                locals[i] = code.storeNew();
            }
        }
        for (VectorKernel.Output output : kernel.outputs()) {
            pushCell(output.array(), loop);
            code.load(locals[output.node()]);
            code.emitOpcode(DASTORE);
        }
        loop.close();
        code.finish();
        return generated.finish();
    }

    private void fetchArray(int array) {
        if (!arrayLocals.containsKey(array)) {
            code.pushReference(REGISTERS);
            code.pushReference(ARRAYS);
            code.push(array);
            code.emitOpcode(IALOAD);
            code.emitOpcode(AALOAD);
            arrayLocals.put(array, code.storeNewReference());
        }
    }

    private void pushCell(int array, MethodEmitter.CountedLoop loop) {
        code.pushReference(Objects.requireNonNull(arrayLocals.get(array)));
        code.pushCounter(loop.counter);
    }
}
