package parallax.density.internal;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.density.LogDensity;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.optimization.Lbfgs;

/** The curvature of a log density, from differences of its gradient. */
public final class Curvature {
    private static final int PROBES = 4;
    private static final int MAX_PASSES = 40;
    private static final double CONVERGED_RATIO = 2.5;
    private static final double MAX_GROWTH = 5;
    private static final double MAX_SHRINKAGE = 0.1;

    /** Against a coordinate's scale: long enough to outweigh rounding, and short enough to see a parabola. */
    private static final double DIFFERENCE = 1e-3;

    /** The length of a probe for a flat direction, in scales. Far from zero, rounding would spoil a shorter one. */
    private static final double PROBE_LENGTH = 0.5;

    private static final int SOLVER_ITERATIONS = 50;

    private Curvature() {}

    /**
     * Adjusts {@code scales} until each row of the Hessian, in those units, has a length near 1. A scale is then about
     * the conditional sd of its coordinate, or somewhat less, and the number of gradients does not grow with the dimension.
     *
     * @param reach how many scales away the gradient is probed
     */
    public static void equilibrate(
            LogDensity density, double[] point, double[] scales, double reach, UniformRandomProvider random) {
        int size = point.length;
        double[] upperBounds = Vectors.filled(size, Double.MAX_VALUE);
        double[] step = new double[size];
        boolean settled = false;
        for (int pass = 0; pass < MAX_PASSES && !settled; pass++) {
            double[] squares = new double[size];
            for (int probe = 0; probe < PROBES; probe++) {
                Arrays.setAll(step, i -> (random.nextBoolean() ? reach : -reach) * scales[i]);
                double[] change = multiplyByHessian(density, point, step);
                for (int i = 0; i < size; i++) {
                    double entry = change[i] * scales[i] / reach;
                    squares[i] += entry * entry / PROBES;
                }
            }
            settled = true;
            for (int i = 0; i < size; i++) {
                double proposedFactor = Double.isNaN(squares[i]) ? 0 : 1 / Math.sqrt(Math.sqrt(squares[i]));
                double factor = Math.min(
                        Math.max(proposedFactor, MAX_SHRINKAGE), Math.min(MAX_GROWTH, upperBounds[i] / scales[i]));
                // Bound scales[i] above, to prevent oscillation where the curvature changes abruptly.
                upperBounds[i] = factor < 1 / CONVERGED_RATIO ? scales[i] / 2 : upperBounds[i];
                settled &= factor > 1 / CONVERGED_RATIO && factor < CONVERGED_RATIO;
                scales[i] *= factor;
            }
        }
    }

    /** Minus the Hessian, with each coordinate in units of its scale. It is NaN where the density is not finite. */
    public static DMatrixRMaj computePrecision(LogDensity density, double[] point, double[] scales) {
        int size = point.length;
        DMatrixRMaj precision = new DMatrixRMaj(size, size);
        for (int i = 0; i < size; i++) {
            double[] step = new double[size];
            step[i] = (point[i] + DIFFERENCE * scales[i]) - point[i];
            double[] change = multiplyByHessian(density, point, step);
            for (int j = 0; j < size; j++) {
                double half = change[j] * scales[j] * (scales[i] / step[i]) / 2;
                precision.add(i, j, half);
                precision.add(j, i, half);
            }
        }
        return precision;
    }

    /** Minus the Hessian times the step, by a central difference. */
    public static double[] multiplyByHessian(LogDensity density, double[] point, double[] step) {
        Progress.stopIfInterrupted();
        double[] change = new double[point.length];
        double[] gradient = new double[point.length];
        for (int side = -1; side <= 1; side += 2) {
            double[] x = point.clone();
            Vectors.addScaled(side, step, x);
            boolean finite = Double.isFinite(density.evaluate(x, gradient));
            Vectors.addScaled(finite ? -side / 2.0 : Double.NaN, gradient, change);
        }
        return change;
    }

    /** One step of inverse iteration: the unit vector along the inverse Hessian times {@code rightHandSide}, in units of the scales. */
    public static double[] findFlatDirection(
            LogDensity density, double[] mean, double[] scales, double[] rightHandSide) {

        Lbfgs.Objective quadratic = (x, gradient) -> {
            double length = Vectors.norm(x) / PROBE_LENGTH;
            double[] hessianProduct = length == 0
                    ? x
                    : multiplyByHessian(density, mean, Vectors.scale(1 / length, Vectors.product(x, scales)));
            Arrays.setAll(gradient, i -> hessianProduct[i] * scales[i] * length - rightHandSide[i]);
            return (Vectors.dot(x, gradient) - Vectors.dot(x, rightHandSide)) / 2;
        };
        return Vectors.normalize(Lbfgs.minimize(quadratic, new double[mean.length], SOLVER_ITERATIONS, 1e-6)
                .point());
    }

    /** Minus the Hessian times each column, all in units of the scales, by steps of one scale. A product that is not finite is zero. */
    public static DMatrixRMaj multiplyByHessian(
            LogDensity density, double[] point, double[] scales, DMatrixRMaj directions) {
        double[][] images = new double[directions.numCols][];
        Arrays.setAll(images, k -> {
            double[] step = Vectors.product(Matrices.column(directions, k), scales);
            double[] image = Vectors.product(multiplyByHessian(density, point, step), scales);
            return Double.isFinite(Vectors.maxAbs(image)) ? image : new double[point.length];
        });
        return Matrices.ofColumns(point.length, images);
    }

    /** The eigenpairs of the Hessian's projection on an orthonormal basis, given its product with that basis (Rayleigh-Ritz). */
    public static SymmetricEigen decomposeInSubspace(DMatrixRMaj basis, DMatrixRMaj image) {
        DMatrixRMaj square = Products.transposeTimes(basis, image);
        return SymmetricEigen.of(CommonOps_DDRM.add(0.5, square, 0.5, CommonOps_DDRM.transpose(square, null), null));
    }
}
