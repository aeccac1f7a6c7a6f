package parallax.cca.classical.internal;

import java.util.List;
import java.util.Map;
import parallax.cca.Estimator;
import parallax.cca.internal.spi.MethodProvider;
import parallax.cca.kernel.KernelFit;
import parallax.cca.linear.GeneralizedFit;
import parallax.cca.linear.LinearFit;
import parallax.cca.ppca.PpcaFit;
import parallax.cca.robust.RobustFit;
import parallax.cca.sparse.SparseFit;

/** Registers the deterministic methods. */
public final class ClassicalMethodProvider implements MethodProvider {
    /** Called by {@link java.util.ServiceLoader}. */
    public ClassicalMethodProvider() {}

    @Override
    public String getArtifactId() {
        return "parallax-cca-classical";
    }

    @Override
    public List<Estimator<?>> listEstimators() {
        return ClassicalEstimators.all();
    }

    @Override
    public Map<String, ModelLoader> getModelLoaders() {
        return Map.of(
                "linear",
                LinearFit::new,
                "generalized",
                GeneralizedFit::new,
                "sparse",
                SparseFit::new,
                "robust",
                RobustFit::new,
                "kernel",
                KernelFit::new,
                "ppca",
                PpcaFit::new);
    }
}
