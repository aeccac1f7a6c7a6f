package parallax.cca.linear;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.RAISE_RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.RIDGE;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.List;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.StreamedFit;
import parallax.cca.ViewLayout;
import parallax.cca.ViewStream;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.EckartYoung;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.Reduction;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.internal.Sketch;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;

/**
 * The loss of {@link EyCca}, minimised by gradient descent with momentum on shuffled batches. An iteration is an epoch;
 * it stops after 20 in which the mean batch loss did not beat its best by {@code tol} of it. Batch gradients are biased
 * by O(1/batchSize). If none of {@code batchSize}, {@code learningRate} and {@code momentum} is set, and the views can be
 * whitened, L-BFGS chooses each step.
 */
public final class StochasticEyCca extends IterativeEstimator<StochasticEyCca, LinearFit> {
    static final Option<Integer> BATCH_SIZE = Option.integer("batchSize", 2, Range.from(2), "The rows in each step.")
            .automatic("all rows");
    static final Option<Double> LEARNING_RATE = Option.number(
                    "learningRate",
                    MomentumDescent.EXACT_RATE,
                    Range.above(0),
                    "The step size, relative to the loss's largest curvature.")
            .automatic(MomentumDescent.EXACT_RATE + ", or " + MomentumDescent.NOISY_RATE + " with a batchSize");
    static final Option<Double> MOMENTUM = Option.number(
                    "momentum",
                    MomentumDescent.DEFAULT_MOMENTUM,
                    Range.from(0).below(1),
                    "The share of each step that carries over to the next.")
            .automatic(String.valueOf(MomentumDescent.DEFAULT_MOMENTUM));

    /** L-BFGS stops after two small steps, and the momentum descent only after 20, so the former needs a smaller {@code tol}. */
    private static final double LBFGS_TOLERANCE_FACTOR = 1e-3;

    private static final Method METHOD = Method.named(
                    "stochastic-ccaey",
                    "CCA by stochastic gradients on batches of rows. When the rows fit in memory, ccaey is exact "
                            + "and faster.")
            .with(RIDGE, BATCH_SIZE, LEARNING_RATE, MOMENTUM, MAX_ITER, TOL)
            .takingMoments()
            .imputingCells(true);

    private StochasticEyCca(Options options) {
        super(METHOD, options, StochasticEyCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static StochasticEyCca defaults() {
        return new StochasticEyCca(METHOD.defaults());
    }

    /** Sets the ridge in [0, 1]. */
    public StochasticEyCca c(double ridge) {
        return with(RIDGE, ridge);
    }

    /** Sets the number of rows in each step. */
    public StochasticEyCca batchSize(int value) {
        return with(BATCH_SIZE, value);
    }

    /** Sets the step size, relative to the loss's largest curvature. */
    public StochasticEyCca learningRate(double value) {
        return with(LEARNING_RATE, value);
    }

    /** Sets the share of each step that carries over to the next. */
    public StochasticEyCca momentum(double value) {
        return with(MOMENTUM, value);
    }

    @Override
    protected LinearFit train(FitContext context) {
        Problem problem = Problem.of(context);
        Ranks.refuseTrivial(problem, Vectors.filled(problem.size(), context.get(RIDGE)), RAISE_RIDGE);
        int batches =
                Math.max(1, problem.rows() / context.options().find(BATCH_SIZE).orElse(problem.rows()));
        if (!problem.suitsClosedForm()) {
            return new LinearFit(context, descend(context, batches == 1 ? problem.compressed() : problem, batches));
        }
        Reduction reduction = problem.reduced();
        Solution solution = batches == 1
                ? descendWhitened(context, reduction.problem().compressed())
                : descend(context, reduction.problem(), batches);
        return new LinearFit(context, reduction.lift(solution));
    }

    /** With a {@code batchSize} it reads the stream once for each epoch, and holds no covariance. */
    @Override
    public StreamedFit<LinearFit> fit(ViewStream rows, Progress progress) {
        if (options().find(BATCH_SIZE).isEmpty()) {
            return super.fit(rows, progress);
        }
        checkCounts(rows.layouts());
        Sketch sketch = Sketch.of(transformRows(rows), progress);
        if (options().get(RIDGE) == 0 && ViewLayout.totalWidth(rows.layouts()) >= sketch.count()) {
            throw new BadInputException(
                    "The views have no fewer features than samples, so an unpenalised correlation of 1 is automatic. "
                            + RAISE_RIDGE);
        }
        long start = System.nanoTime();
        StreamedDescent descent = new StreamedDescent(
                createContext(sketch.createPseudoRows(), sketch.count(), progress),
                rows,
                options().get(BATCH_SIZE));
        Solution span = descent.solve();
        Views pseudoRows = sketch.createPseudoRows(
                block -> descent.scores(block, span), rows.layouts().size() * span.components(), progress);
        FitContext last = createContext(pseudoRows, sketch.count(), progress);
        LinearFit fit = new LinearFit(last, ordered(last, Problem.of(last), span));
        return new StreamedFit<>(fit, pseudoRows, (System.nanoTime() - start) / 1e9);
    }

    @Override
    public void checkMoments(List<ViewLayout> views) {
        if (options().find(BATCH_SIZE).isPresent()) {
            throw new BadInputException(
                    "Moments hold no batches of rows. Leave " + BATCH_SIZE + " unset, or use ccaey, which is exact.");
        }
        super.checkMoments(views);
    }

    private static Solution descend(FitContext context, Problem rows, int batches) {
        MomentumDescent descent = new MomentumDescent(context, rows, false);
        return ordered(context, rows, descent.solve(() -> descent.take(rows, batches)));
    }

    /** One batch gives each view's whole covariance, in whose units the loss bends alike in every direction. */
    private static Solution descendWhitened(FitContext context, Problem all) {
        ClosedForm form = new ClosedForm(
                all.covariance(), Vectors.filled(all.size(), context.get(RIDGE)), context.latentDimensions());
        Problem white = all.map(i ->
                        Design.of(form.whitener(i).whitenColumns(all.design(i).toMatrix())))
                .revisited();
        return ordered(
                context,
                all,
                findSpan(context, white).map((i, u) -> form.whitener(i).weights(u)));
    }

    /** Exact gradients allow a line search, which separates nearly tied components far sooner than a fixed step does. */
    private static Solution findSpan(FitContext context, Problem white) {
        if (context.options().find(LEARNING_RATE).isPresent()
                || context.options().find(MOMENTUM).isPresent()) {
            MomentumDescent descent = new MomentumDescent(context, white, true);
            return descent.solve(() -> descent.take(white, 1));
        }
        return EckartYoung.ofWhitened(white, context.get(RIDGE))
                .findSpan(
                        context.latentDimensions(),
                        context.get(MAX_ITER),
                        LBFGS_TOLERANCE_FACTOR * context.get(TOL),
                        RandomStreams.of(context.seed()),
                        context.progress());
    }

    private static Solution ordered(FitContext context, Problem problem, Solution span) {
        return EckartYoung.of(problem, context.get(RIDGE))
                .ritz(span.weights())
                .after(span.iterations(), span.converged());
    }
}
