package parallax.internal.rows.linear;

import java.util.Arrays;
import java.util.List;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.internal.rows.linear.FactorModel.Conditional;
import parallax.internal.rows.linear.FactorModel.Quadratic;

/**
 * Fits a normal distribution to the factors of one row that has cells that are not Gaussian. Each cell is replaced by a
 * quadratic in its f, which is refitted until the row's lower bound stops rising (Khan and Lin 2017).
 */
final class LocalVariationalStep {
    private static final int MAX_STEPS = 500;
    private static final double MIN_GAIN = 1e-9;
    private static final double MIN_STEP = 1e-6;

    private final Quadratic gaussian;
    private final CellLoadings loadings;
    private final double[] intercepts;
    private final double[] values;
    private final CellLikelihood[] likelihoods;
    private final CellLikelihood.Dispersion[] dispersions;

    /** For each cell, the moments of g = w'z and the quadratic shift * g - curvature * g^2 / 2, in the latest state. */
    private final double[] means;

    private final double[] variances;
    private final double[] shifts;
    private final double[] curvatures;

    /** The Gaussian part plus some quadratics for the other cells, and what that leads to. */
    private record State(Quadratic quadratic, Conditional factors, double bound) {}

    LocalVariationalStep(FactorModel model, List<MissingnessPatterns.Cells> views, Quadratic gaussian) {
        this.gaussian = gaussian;
        int count = views.stream().mapToInt(cells -> cells.features().length).sum();
        loadings = new CellLoadings(model, views);
        intercepts = new double[count];
        values = new double[count];
        likelihoods = new CellLikelihood[count];
        dispersions = new CellLikelihood.Dispersion[count];
        means = new double[count];
        variances = new double[count];
        shifts = new double[count];
        curvatures = new double[count];
        int cell = 0;
        for (MissingnessPatterns.Cells cells : views) {
            ViewParameters view = model.views().get(cells.view());
            for (int j = 0; j < cells.features().length; j++, cell++) {
                intercepts[cell] = view.mean()[cells.features()[j]]
                        + (cells.offsets() == null ? 0 : cells.offsets().get(j));
                values[cell] = cells.values().get(j);
                likelihoods[cell] = view.likelihood();
                dispersions[cell] = view.getDispersion(cells.features()[j]);
            }
        }
    }

    Conditional converge() {
        State state = maximizeBound();
        double bound = state.bound;
        for (int cell = 0; cell < values.length; cell++) {
            bound += likelihoods[cell].computeLogConstant(values[cell], dispersions[cell]);
        }
        return new Conditional(state.factors.means(), state.factors.covariance(), new double[] {bound});
    }

    /** The Gaussian part plus the quadratics that stand for the other cells. */
    Quadratic fitQuadratic() {
        return maximizeBound().quadratic;
    }

    private State maximizeBound() {
        Arrays.setAll(means, cell -> likelihoods[cell].start(values[cell], intercepts[cell]) - intercepts[cell]);
        expandCells();
        State state = evaluate(sumQuadratics());
        Quadratic proposed = sumQuadratics();
        double step = 1;
        for (int taken = 0; taken < MAX_STEPS && step > MIN_STEP; taken++) {
            State next = evaluate(interpolate(state.quadratic, proposed, step));
            double gain = next.bound - state.bound;
            state = gain > 0 ? next : state;
            if (Math.abs(gain) < MIN_GAIN) {
                break;
            }
            proposed = gain > 0 ? sumQuadratics() : proposed;
            step = gain > 0 ? Math.min(1, 2 * step) : step / 4;
        }
        return state;
    }

    private static Quadratic interpolate(Quadratic from, Quadratic to, double step) {
        Quadratic between =
                new Quadratic(from.precision().createLike(), from.projected().createLike(), from.constants());
        CommonOps_DDRM.add(1 - step, from.precision(), step, to.precision(), between.precision());
        CommonOps_DDRM.add(1 - step, from.projected(), step, to.projected(), between.projected());
        return between;
    }

    private Quadratic sumQuadratics() {
        Quadratic sum =
                new Quadratic(gaussian.precision().copy(), gaussian.projected().copy(), gaussian.constants());
        loadings.addQuadratic(shifts, curvatures, sum.projected().data, sum.precision());
        return sum;
    }

    /** Fits each cell's quadratic at its moments, and returns the sum of the cells' bounds. */
    private double expandCells() {
        double sum = 0;
        for (int cell = 0; cell < values.length; cell++) {
            CellLikelihood.Bound bound = likelihoods[cell].bound(
                    values[cell], intercepts[cell] + means[cell], variances[cell], dispersions[cell]);
            shifts[cell] = bound.gradient() + bound.curvature() * means[cell];
            curvatures[cell] = bound.curvature();
            sum += bound.value();
        }
        return sum;
    }

    private State evaluate(Quadratic quadratic) {
        Conditional factors = quadratic.normalised();
        double[] mean = factors.means().data;
        loadings.project(mean, factors.covariance(), means, variances);
        // The integral counted the cells' quadratics, which give way to their own bounds.
        double bound = factors.logDensities()[0] + expandCells();
        for (int a = 0; a < factors.means().numCols; a++) {
            bound -= (quadratic.projected().get(a) - gaussian.projected().get(a)) * mean[a];
            for (int b = 0; b < factors.means().numCols; b++) {
                bound += (quadratic.precision().get(a, b) - gaussian.precision().get(a, b))
                        * (mean[a] * mean[b] + factors.covariance().get(a, b))
                        / 2;
            }
        }
        return new State(quadratic, factors, bound);
    }
}
