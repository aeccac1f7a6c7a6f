package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.List;

/**
 * Collects the instructions of a group, loop by loop, and the live interval of each register. A loop has a prologue and
 * an epilogue, which run once for each tile, and between them a body, which runs for each line.
 */
final class Assembler {
    final Registers registers = new Registers();
    final List<TiledLoop.Block> blocks = new ArrayList<>();

    private final List<Instruction> prologue = new ArrayList<>();
    private final List<Instruction> body = new ArrayList<>();
    private final List<Instruction> epilogue = new ArrayList<>();
    private final List<Integer> loopInvariantRegisters = new ArrayList<>();
    private int lineCount;
    private int loopStart;
    private int time;

    void beginLoop(int loopLineCount) {
        lineCount = loopLineCount;
        loopStart = ++time;
    }

    /** A register for the next instruction of the body, or if {@code isInvariant} of the prologue. */
    int createRegister(boolean isInvariant, boolean needsArray) {
        int register = registers.create(isInvariant && lineCount > 1 ? loopStart : time, needsArray);
        return isInvariant ? markInvariant(register) : register;
    }

    /** Keeps a register for all the lines of this loop, and returns it. */
    int markInvariant(int register) {
        if (lineCount > 1) {
            loopInvariantRegisters.add(register);
        }
        return register;
    }

    /** Marks a register as read by the next instruction, and returns it. */
    int use(int register) {
        registers.keepUntil(register, time);
        return register;
    }

    void emit(Instruction instruction) {
        body.add(instruction);
        time++;
    }

    /** Adds an instruction to the body, or to the prologue if it is the same for every line. */
    void emit(Instruction instruction, boolean isInvariant) {
        if (isInvariant && lineCount > 1) {
            prologue.add(instruction);
        } else {
            emit(instruction);
        }
    }

    void emitAfterLines(Instruction instruction) {
        if (lineCount > 1) {
            epilogue.add(instruction);
        } else {
            emit(instruction);
        }
    }

    void endLoop() {
        loopInvariantRegisters.forEach(this::use);
        loopInvariantRegisters.clear();
        addBlock(1, prologue);
        addBlock(lineCount, body);
        addBlock(1, epilogue);
    }

    private void addBlock(int blockLineCount, List<Instruction> instructions) {
        if (!instructions.isEmpty()) {
            blocks.add(new TiledLoop.Block(blockLineCount, instructions.toArray(new Instruction[0])));
            instructions.clear();
        }
    }
}
