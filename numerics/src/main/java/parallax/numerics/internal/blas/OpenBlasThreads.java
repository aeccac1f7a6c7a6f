package parallax.numerics.internal.blas;

import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.openblas.presets.openblas_nolapack;
import org.bytedeco.openblas.presets.openblas_nolapack.MklSetNumThreadsLocal;
import org.bytedeco.openblas.presets.openblas_nolapack.SetNumThreads;

/**
 * Limits OpenBLAS to one thread while any of our calls runs, and then restores the host application's thread count.
 *
 * <p>OpenBLAS rounds differently at each thread count, and the count is process-wide: in its pthreads build, even
 * {@code openblas_set_num_threads_local} sets it for every thread. Every native call belongs between {@link #acquire} and
 * {@link #release}.
 */
public final class OpenBlasThreads {
    /**
     * JavaCPP's {@code blas_get_num_threads} returns only the last value set through Java, and its binding of the native
     * getter is in another 24 MB library. This pointer type is {@code int(int)}; the C calling conventions of all
     * supported platforms ignore the extra argument.
     */
    private static final MklSetNumThreadsLocal GET_THREAD_COUNT =
            new MklSetNumThreadsLocal() {}.put(findSymbol("openblas_get_num_threads"));

    private static final SetNumThreads SET_THREAD_COUNT =
            new SetNumThreads() {}.put(findSymbol("openblas_set_num_threads"));

    private static int activeCalls;
    private static int hostThreadCount = 1;

    private OpenBlasThreads() {}

    /** Returns the native library's current thread count. The first call loads it, or throws a {@link LinkageError}. */
    public static int getThreadCount() {
        return GET_THREAD_COUNT.call(0);
    }

    /** Sets the thread count to 1 until the matching {@link #release}. Calls may nest and overlap. */
    public static synchronized void acquire() {
        int threadCount = getThreadCount();
        if (threadCount != 1) {
            hostThreadCount = threadCount;
            SET_THREAD_COUNT.call(1);
        }
        activeCalls++;
    }

    /** Restores the host's thread count after the last active call, unless the host has set a new one meanwhile. */
    public static synchronized void release() {
        if (--activeCalls == 0 && hostThreadCount != 1) {
            if (getThreadCount() == 1) {
                SET_THREAD_COUNT.call(hostThreadCount);
            }
            hostThreadCount = 1;
        }
    }

    private static Pointer findSymbol(String name) {
        Loader.load(openblas_nolapack.class);
        Pointer address = Loader.addressof(name);
        if (address == null) {
            throw new UnsatisfiedLinkError("The loaded BLAS is not OpenBLAS: it has no symbol " + name + ".");
        }
        return address;
    }
}
