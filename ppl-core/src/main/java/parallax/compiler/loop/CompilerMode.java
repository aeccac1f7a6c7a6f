package parallax.compiler.loop;

/** How a program is compiled. Each mode rounds differently. */
public enum CompilerMode {
    STANDARD,

    /** Also loads OpenBLAS for a product of data and a vector, which takes many thousands of runs to repay. */
    LONG_RUNNING,

    /** Rounds as version 0.1.0 did: scalar loops take each sum in order, and no function has a faster form. */
    IN_ORDER
}
