package parallax.cca.linear;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.cca.FitContext;
import parallax.cca.FitRecord;
import parallax.cca.FittedModel;
import parallax.cca.Outputs;
import parallax.cca.Scaling;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Signs;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.internal.data.Deferred;
import parallax.cca.linear.internal.ScoreRegression;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;

/**
 * A fit whose scores are (x - mean) W for each view. In each component, all views are flipped together so that the
 * first view's largest weight on the fitted scale is positive.
 */
public class LinearFit extends FittedModel {
    private final Solution solution;
    private final double[] signs;
    private final Deferred<ScoreRegression> regression;

    /** Finishes a fit, and warns if it did not converge. For estimators' use. */
    public LinearFit(FitContext context, Solution solution) {
        this(finish(context, solution), solution, i -> Design.of(context, i), context.count());
    }

    /** Restores a saved fit. */
    public LinearFit(FitRecord record, ModelState saved) {
        super(record);
        int k = saved.count("components");
        solution = new Solution(
                record.byView(saved, "weights", k),
                saved.vector("eigenvalues", ModelState.ANY),
                saved.number("objective"),
                saved.count("iterations"),
                record.converged());
        signs = Vectors.filled(k, 1);
        ScoreRegression restored = ScoreRegression.restore(record, saved, k);
        regression = new Deferred<>(() -> restored);
    }

    /**
     * Creates a fit from its record. It holds on to the training rows at most until it is saved.
     *
     * @param rows each view's training rows on the fitted scale, weighted if the fit weighs them
     * @param count the number of samples, or their total weight
     */
    protected LinearFit(FitRecord record, Solution found, IntFunction<Design> rows, double count) {
        super(record);
        // Rounding must not leave a trace of weight on a constant feature.
        Solution cleaned =
                found.map((i, w) -> withoutConstants(w, record.scalings().get(i)));
        double[] flips = Signs.largestPositive(cleaned.weights().get(0));
        signs = flips;
        solution = cleaned.map((i, w) -> Matrices.scaledColumns(w, flips));
        List<DMatrixRMaj> weights = solution.weights();
        // Many fits never predict.
        regression = new Deferred<>(() -> {
            List<Design> views =
                    IntStream.range(0, weights.size()).mapToObj(rows).toList();
            DMatrixRMaj scores = CommonOps_DDRM.concatColumnsMulti(IntStream.range(0, views.size())
                    .mapToObj(i -> views.get(i).times(weights.get(i)))
                    .toArray(DMatrixRMaj[]::new));
            return ScoreRegression.learn(views, scores, count - 1);
        });
    }

    @Override
    public final int components() {
        return solution.components();
    }

    @Override
    public final Table weights(String view) {
        return scaling(view).projectionInDataUnits(solution.weights().get(indexOf(view)));
    }

    /** Returns the number of iterations, over all components; 0 for a closed form. */
    public final int iterations() {
        return solution.iterations();
    }

    /** Returns the value reached, on the fitted scale, if the method defines an objective. */
    public final OptionalDouble objective() {
        return Double.isNaN(solution.objective()) ? OptionalDouble.empty() : OptionalDouble.of(solution.objective());
    }

    /** Returns each component's eigenvalue; empty unless the method solves an eigenproblem. */
    public final double[] eigenvalues() {
        return Arrays.copyOf(solution.eigenvalues(), Math.min(components(), solution.eigenvalues().length));
    }

    @Override
    protected final DMatrixRMaj viewScores(View data) {
        return Design.of(prepareWholeRows(data)).times(solution.weights().get(indexOf(data.name())));
    }

    @Override
    protected final void forecast(Views data, String view, DMatrixRMaj means, DMatrixRMaj sds) {
        ScoreRegression learnt = regression.get();
        learnt.predict(
                learnt.computeScoreCovariance(solution.weights()), transform(data), this::indexOf, view, means, sds);
    }

    @Override
    protected void save(ModelState.Builder parameters) {
        parameters
                .text("kind", "linear")
                .number("components", components())
                .byView("weights", solution.weights())
                .vector("eigenvalues", solution.eigenvalues())
                .number("objective", solution.objective())
                .number("iterations", solution.iterations());
        regression.get().save(parameters);
    }

    @Override
    protected void addOutputs(Views data, Outputs.Builder outputs) {
        outputs.figure("iterations", iterations());
        objective().ifPresent(value -> outputs.figure("objective", value));
        if (solution.eigenvalues().length > 0) {
            outputs.figure("eigenvalues", eigenvalues());
        }
    }

    /** Returns a matrix with its columns flipped as the weights were. */
    protected final DMatrixRMaj flipped(DMatrixRMaj matrix) {
        return Matrices.scaledColumns(matrix, signs);
    }

    /** Returns the record of a fit, with a warning if it did not converge. */
    protected static FitRecord finish(FitContext context, Solution solution) {
        if (!solution.converged()) {
            context.warn("The fit stopped before it converged. Raise " + SharedOptions.MAX_ITER + ".");
        }
        return context.finish(solution.converged());
    }

    private static DMatrixRMaj withoutConstants(DMatrixRMaj weights, Scaling scaling) {
        if (!Double.isFinite(Vectors.maxAbs(weights.data))) {
            throw new BadInputException("The weights of view \"" + scaling.view()
                    + "\" overflowed, because its values are too large or too small. Set `standardize`.");
        }
        double[] varies = scaling.variances();
        Arrays.setAll(varies, j -> Math.signum(varies[j]));
        return Matrices.scaledRows(varies, weights);
    }
}
