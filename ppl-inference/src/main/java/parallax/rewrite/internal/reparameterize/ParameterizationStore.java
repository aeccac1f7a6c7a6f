package parallax.rewrite.internal.reparameterize;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Records the numbers that the rewrites compute for a {@link Parameterization}, or replays saved ones without computing any. */
public final class ParameterizationStore {
    private static final String CURVATURE_FORM_PREFIX = "curvature-form/";

    private final Set<String> startedSites;
    private final boolean isFormatOne;
    private final Map<String, double[]> arrays;
    private final boolean replays;
    private final String prefix;

    private ParameterizationStore(
            Set<String> startedSites,
            boolean isFormatOne,
            Map<String, double[]> arrays,
            boolean replays,
            String prefix) {
        this.startedSites = startedSites;
        this.isFormatOne = isFormatOne;
        this.arrays = arrays;
        this.replays = replays;
        this.prefix = prefix;
    }

    public static ParameterizationStore createRecording(Set<String> startedSites, boolean isFormatOne) {
        return new ParameterizationStore(startedSites, isFormatOne, new HashMap<>(), false, "");
    }

    public static ParameterizationStore createReplaying(Parameterization saved) {
        return new ParameterizationStore(saved.startedSites(), saved.isFormatOne(), saved.arrays(), true, "");
    }

    /** A view of this store whose keys are under {@code name}. */
    public ParameterizationStore getScope(String name) {
        return new ParameterizationStore(startedSites, isFormatOne, arrays, replays, prefix + name + "/");
    }

    /** A store with the same contents, which records apart from this one. */
    public ParameterizationStore copy() {
        return new ParameterizationStore(startedSites, isFormatOne, new HashMap<>(arrays), replays, prefix);
    }

    public Set<String> getStartedSites() {
        return startedSites;
    }

    public boolean isReplay() {
        return replays;
    }

    public boolean isFormatOne() {
        return isFormatOne;
    }

    /** Whether to apply a rewrite that a saved run may predate: always in a new run, and in a replay only if that run applied it. */
    public boolean usesFeature(String name) {
        String key = Parameterization.getFeatureKey(name);
        if (!replays && !isFormatOne) {
            arrays.put(key, new double[0]);
        }
        return arrays.containsKey(key);
    }

    /** The form that a saved run ended with, which is the diagonal if it predates the choice; in a new run, {@code requested}. */
    public CurvatureForm resolveCurvatureForm(CurvatureForm requested) {
        if (!replays && !isFormatOne) {
            arrays.put(CURVATURE_FORM_PREFIX + requested.name(), new double[0]);
        }
        return Stream.of(CurvatureForm.values())
                .filter(form -> arrays.containsKey(CURVATURE_FORM_PREFIX + form.name()))
                .findFirst()
                .orElse(CurvatureForm.DIAGONAL);
    }

    public Parameterization toParameterization() {
        return new Parameterization(startedSites, isFormatOne, arrays);
    }

    /** The saved arrays of the given lengths by name, or else those that {@code compute} returns. */
    Map<String, double[]> resolveAll(Map<String, Integer> lengths, Supplier<Map<String, double[]>> compute) {
        if (!replays) {
            compute.get().forEach((name, values) -> arrays.put(prefix + name, values));
        }
        Map<String, double[]> resolved = new HashMap<>();
        lengths.forEach((name, length) -> resolved.put(name, readArray(name, length)));
        return resolved;
    }

    private double[] readArray(String name, int length) {
        double[] values = arrays.get(prefix + name);
        if (values == null || values.length != length) {
            throw new BadInputException("The checkpoint is from another model, other data or other rewrites: it has no "
                    + length + " values for \"" + prefix + name + "\".");
        }
        return values.clone();
    }

    /** The saved tensor, or else the one that {@code compute} returns. */
    public Tensor resolveTensor(String name, Shape shape, Supplier<Tensor> compute) {
        if (!replays) {
            writeTensor(name, compute.get().arranged(shape));
        }
        return readTensor(name, shape);
    }

    /** Records a tensor in the order of its shape, in a new run. */
    public void writeTensor(String name, Tensor tensor) {
        arrays.put(prefix + name, tensor.toArray());
    }

    /** The tensor that was written or saved. */
    public Tensor readTensor(String name, Shape shape) {
        return Tensor.wrap(shape, readArray(name, shape.size()));
    }

    /** The saved estimate of each block of coordinates, or else the one that {@code optimize} returns. */
    Map<Expr, Tensor> resolveEstimate(List<UnconstrainedParameter> unknowns, Supplier<Map<Expr, Tensor>> optimize) {
        Map<Expr, Tensor> computed = replays ? Map.of() : optimize.get();
        Map<Expr, Tensor> estimate = new HashMap<>();
        for (UnconstrainedParameter unknown : unknowns) {
            Expr block = unknown.coordinates();
            estimate.put(
                    block,
                    resolveTensor(
                            "estimate/" + unknown.site().name(),
                            block.shape(),
                            () -> Objects.requireNonNull(computed.get(block))));
        }
        return estimate;
    }
}
