package parallax.cca.linear;

import parallax.cca.FitContext;
import parallax.cca.Option;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.EckartYoung;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;

/** How {@link EyCca} and {@link EyPls} find the minimum of their loss. */
public enum EySolver {
    /** The closed form while the views' smaller sides sum to at most 2,000, and otherwise L-BFGS. */
    AUTO,
    /** The closed form. */
    EXACT,
    /** L-BFGS on the rows, which forms no covariance. */
    LBFGS;

    static final Option<EySolver> OPTION =
            Option.choice("solver", AUTO, "The closed form, or L-BFGS on the rows; auto takes the cheaper.");

    LinearFit fit(FitContext context, double c) {
        Problem problem = Problem.of(context);
        double[] ridges = Vectors.filled(problem.size(), c);
        if (this == EXACT || (this == AUTO && problem.suitsClosedForm())) {
            return new LinearFit(
                    context,
                    c == 1
                            ? EckartYoung.fromMultiset(Multiset.solve(problem, ridges, context.latentDimensions()), 0)
                            : Exact.solve(
                                    context, problem, ridges, SharedOptions.RAISE_RIDGE, ClosedForm::eckartYoung));
        }
        Ranks.refuseTrivial(problem, ridges, SharedOptions.RAISE_RIDGE);
        return new LinearFit(
                context,
                EckartYoung.of(problem, c)
                        .minimize(
                                context.latentDimensions(),
                                context.get(SharedOptions.MAX_ITER),
                                context.get(SharedOptions.TOL),
                                RandomStreams.of(context.seed())));
    }
}
