package parallax.cca.kernel;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.AbstractEstimator;
import parallax.cca.DataShape;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Candidates;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.internal.data.SharedWork;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Kernel CCA (Hardoon, Szedmak and Shawe-Taylor 2004): {@link parallax.cca.linear.MultisetCca} in each view's centred kernel
 * feature space. With more rows than {@link #landmarks}, that space is the span of a random subset of them (the Nyström
 * method), and time is linear in the rows.
 */
public final class KernelCca extends AbstractEstimator<KernelCca, KernelFit> {
    /** The automatic ridge leaves each view at most one effective degree of freedom for this many samples. */
    private static final int SAMPLES_PER_DEGREE_OF_FREEDOM = 10;
    /** A score is constant if its variance is under this share of the largest that weights of its length could give. */
    private static final double CONSTANT_TOLERANCE = 1e-15;

    private static final Option<List<Kernel>> KERNEL =
            Option.choice("kernel", Kernel.RBF, "The kernel.").perView();
    private static final Option<List<Double>> GAMMA = Option.number(
                    "gamma",
                    1,
                    Range.above(0),
                    "The factor of the distance or inner product in the kernel: larger is less smooth.")
            .perView()
            .automatic("auto, which is 1 over a view's total variance")
            .withCandidates(KernelCca::listGammas);
    private static final Option<List<Integer>> DEGREE = Option.integer(
                    "degree", 3, Range.from(1).to(20), "The degree of the poly kernel.")
            .perView();
    private static final Option<List<Double>> COEF0 = Option.number(
                    "coef0", 1, Range.ANY, "The constant of the poly and sigmoid kernels.")
            .perView();
    private static final Option<List<Double>> RIDGES = SharedOptions.RIDGES
            .automatic("auto, which allows a view at most one degree of freedom for " + SAMPLES_PER_DEGREE_OF_FREEDOM
                    + " samples")
            .withCandidates(KernelCca::listRidges);
    private static final Option<Integer> LANDMARKS = Option.integer(
            "landmarks",
            1000,
            Range.from(2),
            "The most training rows that span the feature space. With more rows than this, the fit is a Nystrom approximation.");
    private static final Method METHOD = Method.named(
                    "kcca", "Kernel CCA, for relations between two or more views that are not linear.")
            .with(
                    Options.STANDARDIZE.byDefault(
                            options -> !options.isSet(GAMMA) && !isLinear(options),
                            "true, unless " + GAMMA + " is given or every kernel is linear"),
                    KERNEL,
                    GAMMA,
                    DEGREE,
                    COEF0,
                    RIDGES,
                    LANDMARKS)
            .imputingCells(true);

    private KernelCca(Options options) {
        super(METHOD, options, KernelCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static KernelCca defaults() {
        return new KernelCca(METHOD.defaults());
    }

    /** Sets the kernel: one for all views, or one for each. */
    public KernelCca kernel(Kernel... kernels) {
        return with(KERNEL, List.of(kernels));
    }

    /** Sets the kernel's gamma, on the fitted scale: one value for all views, or one for each. */
    public KernelCca gamma(double... values) {
        return withEach(GAMMA, values);
    }

    /** Sets the degree of the polynomial kernel: one value for all views, or one for each. */
    public KernelCca degree(int... values) {
        return withEach(DEGREE, values);
    }

    /** Sets the constant of the polynomial and sigmoid kernels: one value for all views, or one for each. */
    public KernelCca coef0(double... values) {
        return withEach(COEF0, values);
    }

    /** Sets the ridge in the feature space, in [0, 1]: one value for all views, or one for each. */
    public KernelCca c(double... ridges) {
        return withEach(RIDGES, ridges);
    }

    /** Sets the most training rows that span the feature space. The fit is exact if there are no more rows than this. */
    public KernelCca landmarks(int count) {
        return with(LANDMARKS, count);
    }

    @Override
    protected KernelFit train(FitContext context) {
        List<KernelFunction> kernels = resolveKernels(context);
        int landmarkCount = context.get(LANDMARKS);
        // A grid varies the ridge fastest, so consecutive fits share their feature space.
        FeatureSpace space = context.shared(SharedWork.class, SharedWork::new)
                .under(List.of(kernels, landmarkCount, context.seed()))
                .get(FeatureSpace.class, () -> FeatureSpace.of(context, kernels, landmarkCount));
        double[] ridges = resolve(context, RIDGES, view -> {
            double ratio = SAMPLES_PER_DEGREE_OF_FREEDOM * space.computeTotalVariance(view) / context.count();
            return ratio / (1 + ratio);
        });
        Ranks.refuseTrivialMapped(
                Problem.ofVariances(context), space.covariance().widths(), ridges, "Set " + RIDGES + " above 0.");
        Solution solution = new ClosedForm(space.covariance(), ridges, context.latentDimensions()).multiset();
        for (int view = 0; view < ridges.length; view++) {
            Ranks.require(
                    context.views().names().get(view),
                    countVaryingScores(space, view, solution.weights().get(view)),
                    solution.components());
        }
        return new KernelFit(context, space, ridges, solution);
    }

    private static List<KernelFunction> resolveKernels(FitContext context) {
        List<Kernel> kernels = context.listPerView(KERNEL);
        IntFunction<Kernel> kernelOf = view -> context.isOutcome(view) ? Kernel.LINEAR : kernels.get(view);
        double[] gammas = resolve(
                context,
                GAMMA,
                view -> KernelFunction.computeDefaultGamma(
                        kernelOf.apply(view), context.scaling(view).variances()));
        double[] degrees = context.perView(DEGREE);
        double[] constants = context.perView(COEF0);
        return IntStream.range(0, gammas.length)
                .mapToObj(view ->
                        new KernelFunction(kernelOf.apply(view), gammas[view], (int) degrees[view], constants[view]))
                .toList();
    }

    private static double[] resolve(FitContext context, Option<List<Double>> option, IntToDoubleFunction automatic) {
        return context.options().isSet(option)
                ? context.perView(option)
                : IntStream.range(0, context.views().size())
                        .mapToDouble(automatic)
                        .toArray();
    }

    /** The span of the landmarks can hold the constant function, which centring removes but a ridge does not exclude. */
    private static int countVaryingScores(FeatureSpace space, int view, DMatrixRMaj weights) {
        DMatrixRMaj covariance = space.covariance().block(view, view);
        double[] means = space.getMeans(view);
        double floor = CONSTANT_TOLERANCE * (space.computeTotalVariance(view) + Vectors.dot(means, means));
        return (int) IntStream.range(0, weights.numCols)
                .mapToObj(d -> Matrices.column(weights, d))
                .filter(w -> Vectors.dot(w, Matrices.times(covariance, w)) >= floor * Vectors.dot(w, w))
                .count();
    }

    private static boolean isLinear(Options options) {
        return options.get(KERNEL).stream().allMatch(Kernel.LINEAR::equals);
    }

    /** Returns a quarter of the automatic value and four times it, if a kernel has a gamma. */
    private static List<List<Double>> listGammas(DataShape shape) {
        List<Kernel> kernels = shape.options().get(KERNEL);
        if (List.of(Kernel.LINEAR, Kernel.COSINE).containsAll(kernels)) {
            return List.of();
        }
        return DoubleStream.of(0.25, 4)
                .mapToObj(factor -> mapViews(
                        shape,
                        (kernel, view) -> Candidates.round(factor
                                * KernelFunction.computeDefaultGamma(
                                        kernel, Vectors.filled(view.featureCount(), view.meanVariance())))))
                .toList();
    }

    /** The total variance in the feature space is of order 1 for every kernel but the linear one. */
    private static List<List<Double>> listRidges(DataShape shape) {
        return DoubleStream.of(1e-4, 1e-3, 0.01, 0.1, 1)
                .mapToObj(ratio -> mapViews(
                        shape,
                        (kernel, view) -> Candidates.computeRidge(
                                kernel == Kernel.LINEAR ? ratio * view.featureCount() * view.meanVariance() : ratio)))
                .toList();
    }

    private static List<Double> mapViews(DataShape shape, ToDoubleBiFunction<Kernel, DataShape.ViewShape> value) {
        List<Kernel> kernels = shape.options().get(KERNEL);
        List<Double> values = IntStream.range(0, shape.views().size())
                .mapToObj(view -> value.applyAsDouble(
                        kernels.get(view % kernels.size()), shape.views().get(view)))
                .toList();
        return values.stream().distinct().count() == 1 ? values.subList(0, 1) : values;
    }
}
