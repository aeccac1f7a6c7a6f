package parallax.compiler.bytecode;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.BIPUSH;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DADD;
import static org.objectweb.asm.Opcodes.DDIV;
import static org.objectweb.asm.Opcodes.DLOAD;
import static org.objectweb.asm.Opcodes.DMUL;
import static org.objectweb.asm.Opcodes.DSTORE;
import static org.objectweb.asm.Opcodes.DSUB;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.I2C;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.IF_ICMPGE;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IOR;
import static org.objectweb.asm.Opcodes.ISHL;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.NOP;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.SIPUSH;

import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import parallax.graph.Functions;
import parallax.graph.ScalarFunction;

/** The body of one generated method. A step's method is static, and takes a {@link Routine}'s three arrays. */
final class MethodEmitter {
    static final String DESCRIPTOR = "([D[D[Ljava/lang/Runnable;)V";

    private static final int WORK = 0;
    private static final int CONSTANTS = 1;
    private static final int KERNELS = 2;

    private final MethodVisitor method;
    private final GeneratedClass owner;
    private int nextLocal;

    MethodEmitter(MethodVisitor method, GeneratedClass owner, int firstFreeLocal) {
        this.method = method;
        this.owner = owner;
        this.nextLocal = firstFreeLocal;
    }

    void emitOpcode(int opcode) {
        method.visitInsn(opcode);
    }

    /** Pushes an int. Large ones are built from two halves, which the JIT folds, so the constant pool cannot fill. */
    void push(int value) {
        if (value == (short) value) {
            method.visitIntInsn(SIPUSH, value);
            return;
        }
        method.visitIntInsn(SIPUSH, value >> 16);
        method.visitIntInsn(BIPUSH, 16);
        emitOpcode(ISHL);
        method.visitIntInsn(SIPUSH, (short) value);
        emitOpcode(I2C);
        emitOpcode(IOR);
    }

    void push(double value) {
        method.visitLdcInsn(value);
    }

    void pushArray(boolean constants) {
        method.visitVarInsn(ALOAD, constants ? CONSTANTS : WORK);
    }

    void pushReference(int local) {
        method.visitVarInsn(ALOAD, local);
    }

    int storeNewReference() {
        method.visitVarInsn(ASTORE, nextLocal);
        return nextLocal++;
    }

    void pushCounter(int local) {
        method.visitVarInsn(ILOAD, local);
    }

    void load(int local) {
        method.visitVarInsn(DLOAD, local);
    }

    void store(int local) {
        method.visitVarInsn(DSTORE, local);
    }

    /** Pops a double into a new local, and returns that local. */
    int storeNew() {
        int local = nextLocal;
        nextLocal += 2;
        store(local);
        return local;
    }

    /** Opens a loop that counts from 0 to just under {@code end}. */
    CountedLoop beginLoop(int end, int step) {
        CountedLoop loop = new CountedLoop(step);
        push(end);
        return loop.exitIfComplete();
    }

    /** The same in steps of 1, up to the int in a local. */
    CountedLoop beginLoopToLocal(int endLocal) {
        CountedLoop loop = new CountedLoop(1);
        pushCounter(endLocal);
        return loop.exitIfComplete();
    }

    /** Pushes a function's result for the doubles in the given locals. */
    void apply(ScalarFunction function, int[] args) {
        int opcode = opcodeOf(function);
        Class<?> type = args.length == 1 ? DoubleUnaryOperator.class : DoubleBinaryOperator.class;
        if (opcode == NOP) {
            // The JIT sees a static final field as a constant, and so inlines the function.
            String field = owner.getFieldName(function.arithmetic());
            method.visitFieldInsn(GETSTATIC, GeneratedClass.CLASS_NAME, field, GeneratedClass.FIELD_TYPE);
            method.visitTypeInsn(CHECKCAST, Type.getInternalName(type));
        }
        for (int arg : args) {
            load(arg);
        }
        if (opcode == NOP) {
            String descriptor = args.length == 1 ? "(D)D" : "(DD)D";
            method.visitMethodInsn(INVOKEINTERFACE, Type.getInternalName(type), "applyAsDouble", descriptor, true);
        } else {
            emitOpcode(opcode);
        }
    }

    private static int opcodeOf(ScalarFunction function) {
        if (function == Functions.ADD) {
            return DADD;
        } else if (function == Functions.SUBTRACT) {
            return DSUB;
        } else if (function == Functions.MULTIPLY) {
            return DMUL;
        }
        return function == Functions.DIVIDE ? DDIV : NOP;
    }

    void callStatic(Class<?> type, String name, String descriptor) {
        method.visitMethodInsn(INVOKESTATIC, Type.getInternalName(type), name, descriptor, false);
    }

    void callKernel(int kernel) {
        method.visitVarInsn(ALOAD, KERNELS);
        push(kernel);
        emitOpcode(AALOAD);
        method.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
    }

    void callSibling(String name) {
        callSibling(name, WORK);
    }

    /** Calls a step's method with the three arrays in the locals from {@code firstLocal} on. */
    void callSibling(String name, int firstLocal) {
        for (int array = WORK; array <= KERNELS; array++) {
            pushReference(firstLocal + array);
        }
        method.visitMethodInsn(INVOKESTATIC, GeneratedClass.CLASS_NAME, name, DESCRIPTOR, false);
    }

    void finish() {
        emitOpcode(RETURN);
        method.visitMaxs(0, 0);
        method.visitEnd();
    }

    /** An open loop. */
    final class CountedLoop {
        final int counter;
        private final int step;
        private final Label top = new Label();
        private final Label exit = new Label();

        private CountedLoop(int step) {
            this.counter = nextLocal++;
            this.step = step;
            emitOpcode(ICONST_0);
            method.visitVarInsn(ISTORE, counter);
            method.visitLabel(top);
            pushCounter(counter);
        }

        /** With the end on the stack. */
        private CountedLoop exitIfComplete() {
            method.visitJumpInsn(IF_ICMPGE, exit);
            return this;
        }

        void close() {
            method.visitIincInsn(counter, step);
            method.visitJumpInsn(GOTO, top);
            method.visitLabel(exit);
        }
    }
}
