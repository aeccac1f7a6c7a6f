package parallax.cca.sparse;

import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import parallax.cca.DataShape;
import parallax.cca.Estimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Candidates;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PilotLasso;
import parallax.numerics.internal.Vectors;

/**
 * An estimator with the penalty alpha (l1Ratio |w|<sub>1</sub> + (1 - l1Ratio) |w|<sup>2</sup>/2) on each view.
 *
 * @param <E> the subclass, which the fluent methods return
 */
public abstract class ElasticNetEstimator<E extends Estimator<SparseFit>> extends IterativeEstimator<E, SparseFit> {
    static final Option<List<Double>> ALPHA = Option.number(
                    "alpha", 1, Range.from(0), "The strength of the penalty, which depends on the features' units.")
            .perView()
            .automatic(Penalty.AUTOMATIC);
    static final Option<List<Double>> L1_RATIO = Option.number(
                    "l1Ratio",
                    0.5,
                    Range.from(0).to(1),
                    "The share of the penalty that selects features; the rest is a ridge.")
            .perView();
    static final String RAISE_ALPHA = "Set " + ALPHA + " above 0.";

    /** Bounds an alpha that is derived from its L1 part, as {@code l1Ratio} tends to 0. */
    private static final double MIN_L1_RATIO = 0.01;

    /** The two parts of each view's penalty. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Penalties(double[] l1, double[] l2) {}

    ElasticNetEstimator(Method method, Options options, Function<Options, E> constructor) {
        super(method, options, constructor);
    }

    /** Sets the strength of the penalty: one value for all views, or one for each. */
    public final E alpha(double... strengths) {
        return withEach(ALPHA, strengths);
    }

    /** Sets the share of the penalty, in [0, 1], that selects features: one value for all views, or one for each. */
    public final E l1Ratio(double... shares) {
        return withEach(L1_RATIO, shares);
    }

    /**
     * Returns {@code alpha} with its candidates.
     *
     * @param l1Unit the L1 penalty that removes a feature of variance 1 and correlation 1 with the target
     */
    static Option<List<Double>> declareAlpha(ToDoubleFunction<DataShape> l1Unit) {
        return ALPHA.withCandidates(shape -> {
            double ratio = Collections.max(shape.options().get(L1_RATIO));
            double unit = l1Unit.applyAsDouble(shape) / Math.max(MIN_L1_RATIO, ratio);
            return Candidates.listL1Penalties(shape, view -> unit * Math.sqrt(view.meanVariance()));
        });
    }

    /** Returns the penalties for automatic L1 parts. The L2 parts follow from {@code l1Ratio} as on standardised data. */
    static Penalties completePenalties(FitContext context, Problem problem, double[] l1) {
        double[] ratios = context.perView(L1_RATIO);
        double[] alpha = new double[l1.length];
        double[] l2 = new double[l1.length];
        for (int i = 0; i < l1.length; i++) {
            alpha[i] = l1[i] / Math.max(MIN_L1_RATIO, ratios[i]);
            l2[i] = alpha[i] * (1 - ratios[i]) * PilotLasso.computeScale(problem, i);
        }
        return new Penalties(Vectors.product(alpha, ratios), l2);
    }

    /** Returns the penalties that were set, after refusing a fit that their absence makes trivial. */
    static Penalties penalties(FitContext context, Problem problem) {
        double[] alpha = context.perView(ALPHA);
        double[] l1 = Vectors.product(alpha, context.perView(L1_RATIO));
        Ranks.refuseTrivial(problem, alpha, RAISE_ALPHA);
        return new Penalties(l1, Vectors.difference(alpha, l1));
    }
}
