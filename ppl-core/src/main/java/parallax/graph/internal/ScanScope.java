package parallax.graph.internal;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The scans whose step functions are running on this thread, from which a model builder learns that a site is inside one.
 *
 * <p>A step function first runs provisionally, on placeholders for the state. If it declares sites, it runs once more on the
 * states of all steps, and only that run is recorded. So each site gets an ordinary distribution that varies along time.
 */
public final class ScanScope {
    private static final ThreadLocal<@Nullable ScanScope> CURRENT = new ThreadLocal<>();

    private final @Nullable ScanScope parent = CURRENT.get();
    private final Shape timeDims;
    private boolean isProvisional;
    private boolean hasSites;

    /** A scan along {@code time}, inside the one that is running, if any. */
    public ScanScope(Dim time) {
        timeDims = getTimeDims().with(time);
    }

    /** The dimensions of the running scans, the outermost first. It is scalar outside a scan. */
    public static Shape getTimeDims() {
        ScanScope scope = CURRENT.get();
        return scope == null ? Shape.SCALAR : scope.timeDims;
    }

    /** Whether any running scan will run its step function again, so that nothing may be recorded yet. */
    public static boolean isProvisional() {
        for (ScanScope scope = CURRENT.get(); scope != null; scope = scope.parent) {
            if (scope.isProvisional) {
                return true;
            }
        }
        return false;
    }

    /** Tells the running scans that their step functions declare a site. */
    public static void registerSite() {
        for (ScanScope scope = CURRENT.get(); scope != null; scope = scope.parent) {
            scope.hasSites = true;
        }
    }

    /** Runs the step function on placeholders. */
    public <T> T runProvisionally(Supplier<T> step) {
        isProvisional = true;
        return run(step);
    }

    /** Runs the step function on the states of all steps, if it declares sites. */
    public void recordSites(Supplier<?> step) {
        isProvisional = false;
        if (hasSites) {
            run(step);
        }
    }

    private <T> T run(Supplier<T> step) {
        CURRENT.set(this);
        try {
            return step.get();
        } finally {
            CURRENT.set(parent);
        }
    }
}
