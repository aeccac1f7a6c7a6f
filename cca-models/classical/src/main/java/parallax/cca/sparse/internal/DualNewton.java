package parallax.cca.sparse.internal;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.classical.internal.solve.Design;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Capacitance;

/**
 * The elastic net when more features have weight than there are rows. Its residual r minimises the smooth convex function
 * |r - t|<sup>2</sup>/2 + |soft(X'r, l1)|<sup>2</sup>/(2 l2), and w = soft(X'r, l1)/l2; so Newton's method works with a
 * matrix of the size of the rows, and ends exactly once the signs of w hold.
 */
final class DualNewton {
    private static final int MAX_STEPS = 200;
    private static final double SUFFICIENT_DECREASE = 1e-4;
    private static final double MIN_STEP = 1e-10;

    private final Design design;
    private final double l1;
    private final double l2;
    private final double[] residual;
    private final double[] correlations;
    private int[] factored = new int[0];
    private Capacitance hessian;

    DualNewton(Design design, double l1, double l2, double[] residual) {
        this.design = design;
        this.l1 = l1;
        this.l2 = l2;
        this.residual = residual.clone();
        correlations = design.transposeTimes(residual);
        hessian = new Capacitance(new DMatrixRMaj(design.rows(), design.rows()), 1);
    }

    double[] solve(double[] target) {
        double[] w = weights();
        for (int step = 0; step < MAX_STEPS; step++) {
            Progress.stopIfInterrupted();
            double[] descent = Vectors.difference(Vectors.difference(target, residual), design.times(w));
            double[] direction = newtonDirection(w, descent);
            double[] shift = design.transposeTimes(direction);
            double directionalDerivative = Vectors.dot(descent, direction);
            double current = objective(target, direction, shift, 0);
            double length = 1;
            while (length > MIN_STEP
                    && !keepsSigns(shift, length)
                    && objective(target, direction, shift, length)
                            > current - SUFFICIENT_DECREASE * length * directionalDerivative) {
                length /= 2;
            }
            boolean done = length == 1 ? keepsSigns(shift, 1) : length <= MIN_STEP;
            Vectors.addScaled(length, direction, residual);
            Vectors.addScaled(length, shift, correlations);
            w = weights();
            if (done) {
                break;
            }
        }
        return w;
    }

    private double[] weights() {
        return Vectors.scale(1 / l2, Thresholds.soft(correlations, l1));
    }

    private boolean keepsSigns(double[] shift, double length) {
        for (int j = 0; j < shift.length; j++) {
            double moved = Thresholds.soft(correlations[j] + length * shift[j], l1);
            if (Math.signum(moved) != Math.signum(Thresholds.soft(correlations[j], l1))) {
                return false;
            }
        }
        return true;
    }

    private double objective(double[] target, double[] direction, double[] shift, double length) {
        double[] difference = Vectors.difference(residual, target);
        Vectors.addScaled(length, direction, difference);
        double sum = 0;
        for (int j = 0; j < shift.length; j++) {
            double excess = Thresholds.soft(correlations[j] + length * shift[j], l1);
            sum += excess * excess;
        }
        return (Vectors.dot(difference, difference) + sum / l2) / 2;
    }

    /** Solves with I + XX'/l2 over the features that have weight, factoring again only when they have changed. */
    private double[] newtonDirection(double[] w, double[] descent) {
        int[] active = IntStream.range(0, w.length).filter(j -> w[j] != 0).toArray();
        if (!Arrays.equals(active, factored)) {
            factored = active;
            DMatrixRMaj gram = Products.gram(design.transposed(active));
            Vectors.scale(1 / l2, gram.data);
            hessian = new Capacitance(gram, 1);
            if (Double.isNaN(hessian.computeLogDeterminant())) {
                throw new BadInputException("The ridge part of the penalty is lost in rounding beside features of this"
                        + " size. Set `standardize`, raise `alpha`, or set `l1Ratio` to 1.");
            }
        }
        return hessian.solve(descent);
    }
}
