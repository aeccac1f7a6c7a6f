package parallax.cca.linear;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Function;
import parallax.cca.FitContext;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.Reduction;
import parallax.cca.classical.internal.solve.Solution;

/** The steps that all closed-form estimators take. */
final class Exact {
    private Exact() {}

    /** Refuses a trivial fit, solves, and warns of dependent features. */
    static Solution solve(
            FitContext context, Problem problem, double[] ridges, String remedy, Function<ClosedForm, Solution> form) {
        return solveOnRows(context, problem, ridges, remedy, (reduced, whitened) -> form.apply(whitened));
    }

    /** Does the same for a solver that also needs the rows that were whitened. */
    static Solution solveOnRows(
            FitContext context,
            Problem problem,
            double[] ridges,
            String remedy,
            BiFunction<Problem, ClosedForm, Solution> solver) {
        Ranks.refuseTrivial(problem, ridges, remedy);
        Reduction reduction = problem.reduced(ridges);
        ClosedForm whitened = new ClosedForm(reduction.problem().covariance(), ridges, context.latentDimensions());
        Ranks.noteDependence(context, problem, ridges, whitened);
        return reduction.lift(solver.apply(reduction.problem(), whitened));
    }

    /** Fits multiset CCA, of which CCA, ridge CCA and PLS are special cases. */
    static LinearFit multiset(FitContext context, double[] ridges, String remedy) {
        Problem problem = Problem.of(context);
        boolean anyUnpenalised = Arrays.stream(ridges).anyMatch(ridge -> ridge == 0);
        return new LinearFit(
                context,
                anyUnpenalised
                        ? solve(context, problem, ridges, remedy, ClosedForm::multiset)
                        : Multiset.solve(problem, ridges, context.latentDimensions()));
    }
}
