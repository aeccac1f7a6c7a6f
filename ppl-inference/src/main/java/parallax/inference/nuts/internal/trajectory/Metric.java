package parallax.inference.nuts.internal.trajectory;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import parallax.density.LogDensity;
import parallax.numerics.internal.Vectors;

/**
 * The inverse mass matrix, an estimate of the posterior covariance: diag(s) (I + U (L - I) U') diag(s), for scales s
 * and a few orthonormal directions U with variances L. It is applied in that form, or as a dense matrix if that is
 * cheaper.
 */
public final class Metric {
    /** The time for one cell of a dense product, against one step of arithmetic in a density. Dense rows vectorise. */
    private static final double DENSE_CELL = 0.2;

    private static final double DIRECTION_CELL = 0.9;

    public final double[] scales;
    public final double[][] directions;
    public final double[] variances;
    private final double @Nullable [][] dense;

    public Metric(double[] scales, double[][] directions, double[] variances) {
        this.scales = scales;
        this.directions = directions;
        this.variances = variances;
        boolean denseIsCheaper = DENSE_CELL * scales.length < DIRECTION_CELL * directions.length;
        double[][] matrix = denseIsCheaper ? new double[scales.length][scales.length] : null;
        for (int i = 0; matrix != null && i < scales.length; i++) {
            double[] unit = new double[scales.length];
            unit[i] = 1;
            applyByDirection(unit, matrix[i]);
        }
        this.dense = matrix;
    }

    public static Metric diagonal(double[] scales) {
        return new Metric(scales, new double[0][], new double[0]);
    }

    /** The arithmetic in one product with a metric of this rank, in the units of {@link LogDensity#cost}. */
    public static double cost(int dimension, int rank) {
        return dimension * Math.min(DENSE_CELL * dimension, DIRECTION_CELL * rank);
    }

    /** Overwrites {@code result} with the covariance times {@code vector}, which turns a momentum into a velocity. */
    public void apply(double[] vector, double[] result) {
        if (directions.length == 0) {
            for (int i = 0; i < result.length; i++) {
                result[i] = scales[i] * vector[i] * scales[i];
            }
            return;
        } else if (dense == null) {
            applyByDirection(vector, result);
            return;
        }
        Arrays.fill(result, 0);
        int i = 0;
        for (; i + 3 < vector.length; i += 4) {
            addFour(
                    vector[i],
                    dense[i],
                    vector[i + 1],
                    dense[i + 1],
                    vector[i + 2],
                    dense[i + 2],
                    vector[i + 3],
                    dense[i + 3],
                    result);
        }
        for (; i < vector.length; i++) {
            Vectors.addScaled(vector[i], dense[i], result);
        }
    }

    /** Four rows at a time, because loading and storing the result is what a dense product spends its time on. */
    private static void addFour(
            double a, double[] w, double b, double[] x, double c, double[] y, double d, double[] z, double[] result) {
        for (int j = 0; j < result.length; j++) {
            result[j] += a * w[j] + b * x[j] + (c * y[j] + d * z[j]);
        }
    }

    private void applyByDirection(double[] vector, double[] result) {
        for (int i = 0; i < result.length; i++) {
            result[i] = scales[i] * vector[i];
        }
        // The directions are orthogonal, so stretching along one leaves the components along the others alone.
        for (int k = 0; k < directions.length; k++) {
            Vectors.addScaled((variances[k] - 1) * Vectors.dot(directions[k], result), directions[k], result);
        }
        for (int i = 0; i < result.length; i++) {
            result[i] *= scales[i];
        }
    }

    /** Turns standard normal numbers into a momentum, whose covariance is the inverse of this one. */
    void toMomentum(double[] normal) {
        for (int k = 0; k < directions.length; k++) {
            Vectors.addScaled(
                    (1 / Math.sqrt(variances[k]) - 1) * Vectors.dot(directions[k], normal), directions[k], normal);
        }
        for (int i = 0; i < normal.length; i++) {
            normal[i] /= scales[i];
        }
    }

    public double[] diagonal() {
        double[] diagonal = new double[scales.length];
        for (int i = 0; i < diagonal.length; i++) {
            double scaleFactor = 1;
            for (int k = 0; k < directions.length; k++) {
                scaleFactor += (variances[k] - 1) * directions[k][i] * directions[k][i];
            }
            diagonal[i] = scales[i] * scales[i] * scaleFactor;
        }
        return diagonal;
    }

    @Override
    public String toString() {
        if (directions.length == 0) {
            return "diagonal";
        }
        return dense == null ? "rank " + directions.length : "dense";
    }
}
