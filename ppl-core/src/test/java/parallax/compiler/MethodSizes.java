package parallax.compiler;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import parallax.compiler.bytecode.GeneratedClass;

/** Measures generated methods by writing them again and asking where each ends. */
final class MethodSizes {
    private MethodSizes() {}

    @SuppressWarnings("ByteBufferBackingArray")
    static int largest(Program program) {
        List<Label> ends = new ArrayList<>();
        for (GeneratedClass.Definition definition : program.getClassDefinitions()) {
            new ClassReader(definition.bytes().array()).accept(new EndMarker(ends), 0);
        }
        return ends.stream().mapToInt(Label::getOffset).max().orElseThrow();
    }

    private static final class EndMarker extends ClassVisitor {
        private final List<Label> ends;

        EndMarker(List<Label> ends) {
            super(Opcodes.ASM9, new ClassWriter(0));
            this.ends = ends;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, name, type, signature, thrown)) {
                @Override
                public void visitMaxs(int stack, int locals) {
                    Label end = new Label();
                    ends.add(end);
                    visitLabel(end);
                    super.visitMaxs(stack, locals);
                }
            };
        }
    }
}
