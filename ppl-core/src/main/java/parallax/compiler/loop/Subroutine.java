package parallax.compiler.loop;

import parallax.numerics.Randomness;

/** Code that generated code calls by its index. */
public interface Subroutine {
    /** Ties the code to one thread's memory. */
    Runnable bind(double[] work, double[] constants, Randomness randomness);
}
