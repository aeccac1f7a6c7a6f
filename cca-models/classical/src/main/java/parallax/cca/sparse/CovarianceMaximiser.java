package parallax.cca.sparse;

import java.util.List;
import java.util.function.Function;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.classical.internal.solve.Deflation;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.sparse.internal.Alternation;
import parallax.cca.sparse.internal.Restarts;

/** What {@link PmdCca} and {@link SpanCca} share: unit weights of the largest covariance within a sparse set. */
final class CovarianceMaximiser {
    private CovarianceMaximiser() {}

    /** One view's rule for the best unit vector in its sparse set. */
    @FunctionalInterface
    interface Rule {
        Alternation.Update createUpdate(int view, Design design);
    }

    /** Fits from each of the starting scores with a rule that is the same for every component. */
    static SparseFit fit(FitContext context, Function<Problem, List<double[][]>> starts, Rule rule) {
        return deflate(
                context,
                (views, overall) -> Restarts.best(
                        starts.apply(views),
                        overall,
                        (start, progress) -> alternate(context, views, start, rule, progress)));
    }

    /** Finds each component with {@code step}. */
    static SparseFit deflate(FitContext context, Deflation.Step step) {
        return new SparseFit(context, Deflation.run(context, Problem.of(context).compressed(), step));
    }

    /** Finds one component from one start. */
    static Solution alternate(FitContext context, Problem views, double[][] start, Rule rule, Progress progress) {
        Alternation alternation = new Alternation(context, views, start, progress);
        return alternation
                .run(i -> rule.createUpdate(i, views.design(i)))
                .withObjective(alternation.agreement() / views.degrees());
    }
}
