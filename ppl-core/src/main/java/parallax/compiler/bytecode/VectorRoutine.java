package parallax.compiler.bytecode;

/** The generated code of a {@link parallax.compiler.loop.VectorKernel}. It has no state. */
public interface VectorRoutine {
    /** Computes {@code length} cells. Array operand i is {@code registers[arrays[i]]}. */
    void run(double[][] registers, int[] arrays, double[] scalars, int length);
}
