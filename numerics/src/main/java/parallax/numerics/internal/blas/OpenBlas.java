package parallax.numerics.internal.blas;

/**
 * Decides which operations go to OpenBLAS, an optional dependency that {@code -Dparallax.openblas=false} switches off.
 *
 * <p>The choice depends on an operation's shape alone, never on what ran before or beside it, so a fit repeats bit for
 * bit. The thresholds are where a typical fit amortises the 0.3 s that loading takes. {@link OpenBlasThreads} runs each
 * call on one thread; {@link TiledProduct} splits large products in a way that no thread count changes.
 */
public final class OpenBlas {
    private static final double REPEATED_FLOPS = 5e4;
    private static final double SINGLE_FLOPS = 2e6;
    static final double THIN_FLOPS = 5e7;
    private static final int THIN_SIDE_LIMIT = 64;

    private OpenBlas() {}

    /** Whether to use OpenBLAS for an operation that a hot loop repeats. */
    public static boolean shouldUseNativeInLoop(double flops) {
        return flops >= REPEATED_FLOPS && Library.LOADED;
    }

    /** Whether to use OpenBLAS for a single operation; thin ones are memory-bound, and have a higher threshold. */
    public static boolean shouldUseNative(double flops, int smallestSide) {
        return flops >= (smallestSide < THIN_SIDE_LIMIT ? THIN_FLOPS : SINGLE_FLOPS) && Library.LOADED;
    }

    /** Loads on first use. */
    private static final class Library {
        static final boolean LOADED = Boolean.parseBoolean(System.getProperty("parallax.openblas", "true")) && load();

        private static boolean load() {
            try {
                return OpenBlasThreads.getThreadCount() > 0;
            } catch (LinkageError notInstalled) {
                return false;
            }
        }
    }
}
