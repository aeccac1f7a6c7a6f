package parallax.compiler.bytecode;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.SIPUSH;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** A class under construction, with a static field for each function that its methods call. */
public final class GeneratedClass {
    static final String CLASS_NAME = "parallax/compiler/bytecode/Generated";
    static final String FIELD_TYPE = "Ljava/lang/Object;";

    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    private final List<Object> functions = new ArrayList<>();

    /** A class's bytes, and the functions that its static fields hold. Equal ones can share one loaded class. */
    public record Definition(ByteBuffer bytes, List<Object> functions) {}

    GeneratedClass(Class<?> implemented) {
        String[] interfaces = {Type.getInternalName(implemented)};
        writer.visit(V17, ACC_FINAL | ACC_SUPER, CLASS_NAME, null, "java/lang/Object", interfaces);
    }

    /** Starts a method whose receiver and parameters take {@code localCount} locals. */
    MethodEmitter beginMethod(int access, String name, String descriptor, int localCount) {
        return new MethodEmitter(writer.visitMethod(access, name, descriptor, null, null), this, localCount);
    }

    /** The name of the field that holds a function's arithmetic. */
    String getFieldName(Object function) {
        if (!functions.contains(function)) {
            functions.add(function);
        }
        return "function" + functions.indexOf(function);
    }

    Definition finish() {
        writeConstructor();
        writeFields();
        writer.visitEnd();
        return new Definition(ByteBuffer.wrap(writer.toByteArray()), List.copyOf(functions));
    }

    private void writeConstructor() {
        MethodVisitor constructor = writer.visitMethod(0, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        endMethod(constructor);
    }

    private void writeFields() {
        MethodVisitor initializer = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        String lookup = Type.getDescriptor(MethodHandles.Lookup.class);
        for (int fieldIndex = 0; fieldIndex < functions.size(); fieldIndex++) {
            writer.visitField(
                    ACC_PRIVATE | ACC_STATIC | ACC_FINAL,
                    getFieldName(functions.get(fieldIndex)),
                    FIELD_TYPE,
                    null,
                    null);
            initializer.visitMethodInsn(INVOKESTATIC, "java/lang/invoke/MethodHandles", "lookup", "()" + lookup, false);
            initializer.visitIntInsn(SIPUSH, fieldIndex);
            String owner = Type.getInternalName(RoutineLoader.class);
            initializer.visitMethodInsn(INVOKESTATIC, owner, "function", "(" + lookup + "I)" + FIELD_TYPE, false);
            initializer.visitFieldInsn(PUTSTATIC, CLASS_NAME, getFieldName(functions.get(fieldIndex)), FIELD_TYPE);
        }
        endMethod(initializer);
    }

    private static void endMethod(MethodVisitor method) {
        method.visitInsn(RETURN);
        method.visitMaxs(0, 0);
        method.visitEnd();
    }
}
