package parallax.compiler.bytecode;

import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.DASTORE;
import static org.objectweb.asm.Opcodes.I2D;
import static org.objectweb.asm.Opcodes.ISUB;

import java.util.List;
import java.util.Set;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;

/** Writes steps as a class with one small method each. No name or number from a model's data reaches the code. */
final class ClassBuilder {

    private static final int CALLS_PER_METHOD = 500;

    private final GeneratedClass generated = new GeneratedClass(Routine.class);

    private final Set<Value> cleared;
    private int methodCount;

    /** {@code cleared} is shared by the classes of one program; see {@link LoopWriter#write}. */
    ClassBuilder(Set<Value> cleared) {
        this.cleared = cleared;
    }

    GeneratedClass.Definition build(List<Step> steps) {
        String entry = writeSequence(steps);
        MethodEmitter run = generated.beginMethod(ACC_PUBLIC, "run", MethodEmitter.DESCRIPTOR, 4);
        run.callSibling(entry, 1);
        run.finish();
        return generated.finish();
    }

    /** Writes a method that runs the steps in turn, and returns its name. */
    private String writeSequence(List<Step> steps) {
        String name = "steps" + methodCount++;
        MethodEmitter code = beginMethod(name);
        for (int start = 0; start < steps.size(); start += CALLS_PER_METHOD) {
            List<Step> part = steps.subList(start, Math.min(steps.size(), start + CALLS_PER_METHOD));
            if (part.size() < steps.size()) {
                code.callSibling(writeSequence(part));
            } else {
                for (Step step : part) {
                    writeCall(step, code);
                }
            }
        }
        code.finish();
        return name;
    }

    private void writeCall(Step step, MethodEmitter caller) {
        if (step instanceof Task.Call call) {
            caller.callKernel(call.kernel());
            return;
        }
        String name = "step" + methodCount++;
        MethodEmitter code = beginMethod(name);
        if (step instanceof Step.Loop loop) {
            new LoopWriter(code, loop).write(cleared);
        } else if (step instanceof Step.Tiled tiled) {
            for (Task.Fold fold : tiled.accumulatingFolds()) {
                LoopWriter.clear(code, fold, cleared);
            }
            code.callKernel(tiled.subroutine());
        } else if (step instanceof Task.Repeat repeat) {
            writeRepeat(repeat, code);
        }
        code.finish();
        caller.callSibling(name);
    }

    private void writeRepeat(Task.Repeat repeat, MethodEmitter code) {
        int steps = repeat.scan().time().size();
        MethodEmitter.CountedLoop loop = code.beginLoop(steps, 1);
        code.pushArray(false);
        code.push(repeat.counter().layout().offset());
        if (repeat.scan().backwards()) {
            code.push(steps - 1);
            code.pushCounter(loop.counter);
            code.emitOpcode(ISUB);
        } else {
            code.pushCounter(loop.counter);
        }
        code.emitOpcode(I2D);
        code.emitOpcode(DASTORE);
        code.callSibling(writeSequence(repeat.body()));
        loop.close();
    }

    private MethodEmitter beginMethod(String name) {
        return generated.beginMethod(ACC_PRIVATE | ACC_STATIC, name, MethodEmitter.DESCRIPTOR, 3);
    }
}
