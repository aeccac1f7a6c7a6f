package parallax.compiler.bytecode;

/** Generated code. It has no state, so threads and programs of the same structure share it. */
public interface Routine {
    void run(double[] work, double[] constants, Runnable[] kernels);
}
