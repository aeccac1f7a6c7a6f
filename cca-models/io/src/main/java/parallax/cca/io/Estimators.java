package parallax.cca.io;

import java.util.List;
import parallax.cca.Estimator;
import parallax.cca.io.internal.registry.MethodRegistry;

/** Every method that can be fitted by name: those of the jars on the class path or module path. */
public final class Estimators {
    private Estimators() {}

    /** Returns each estimator at its defaults. */
    public static List<Estimator<?>> all() {
        return MethodRegistry.INSTALLED.listEstimators();
    }

    /** Returns the estimator with this name, such as "rcca", at its defaults. */
    public static Estimator<?> named(String name) {
        return MethodRegistry.INSTALLED.getEstimator(name);
    }
}
