package parallax.inference;

import java.util.Arrays;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.tensor.Dim;

/** A regression on correlated columns with known noise, for which everything has a closed form. */
public final class Regression {
    private static final double PRIOR_SD = 3;

    public final double[][] x;
    public final double[] y;

    /** The sd of the noise, and the unit of the outcome and the slopes. */
    public final double unit;

    private final DMatrixRMaj precision;
    private final DMatrixRMaj covariance;
    private final double[] mean;

    public Regression(int rows, int columns, double unit, long seed) {
        this.unit = unit;
        Random random = new Random(seed);
        x = new double[rows][columns];
        y = new double[rows];
        precision = CommonOps_DDRM.identity(columns);
        CommonOps_DDRM.scale(1 / Math.pow(PRIOR_SD * unit, 2), precision);
        double[] pull = new double[columns];
        for (int row = 0; row < rows; row++) {
            double shared = 2 * random.nextGaussian();
            Arrays.setAll(x[row], column -> shared + random.nextGaussian());
            y[row] = unit * (x[row][0] - 2 * x[row][columns - 1] + random.nextGaussian());
            for (int i = 0; i < columns; i++) {
                pull[i] += x[row][i] * y[row] / (unit * unit);
                for (int j = 0; j < columns; j++) {
                    precision.add(i, j, x[row][i] * x[row][j] / (unit * unit));
                }
            }
        }
        covariance = precision.copy();
        CommonOps_DDRM.invert(covariance);
        mean = CommonOps_DDRM.mult(covariance, new DMatrixRMaj(pull), null).data;
    }

    public Model model() {
        return Model.of(m -> {
            Dim row = m.dim("row", y.length);
            Dim column = m.dim("column", mean.length);
            Expr slope = m.sample("slope", Normal.meanSd(0, PRIOR_SD * unit), column);
            m.observe("y", Normal.meanSd(Expr.of(x, row, column).dot(slope, column), unit), y, row);
        });
    }

    public double mean(int column) {
        return mean[column];
    }

    public double sd(int column) {
        return Math.sqrt(covariance.get(column, column));
    }

    /** The sd given all other slopes, which is what the best mean-field guide has. */
    public double conditionalSd(int column) {
        return 1 / Math.sqrt(precision.get(column, column));
    }

    /** The posterior mean of the regression line at some covariates. */
    public double lineMean(double[] at) {
        return CommonOps_DDRM.dot(new DMatrixRMaj(at), new DMatrixRMaj(mean));
    }

    public double lineVariance(double[] at) {
        DMatrixRMaj vector = new DMatrixRMaj(at);
        return CommonOps_DDRM.dot(vector, CommonOps_DDRM.mult(covariance, vector, null));
    }

    /** The log joint density at the posterior mean. */
    public double logDensityAtMode() {
        double sum = 0;
        for (double slope : mean) {
            sum += logNormal(slope, 0, Math.pow(PRIOR_SD * unit, 2));
        }
        for (int row = 0; row < y.length; row++) {
            sum += logNormal(y[row], lineMean(x[row]), unit * unit);
        }
        return sum;
    }

    public double logEvidence() {
        return logDensityAtMode() + (mean.length * Math.log(2 * Math.PI) - Math.log(CommonOps_DDRM.det(precision))) / 2;
    }

    /** The evidence less the divergence of the best mean-field guide. */
    public double meanFieldElbo() {
        double sum = logDensityAtMode();
        for (int column = 0; column < mean.length; column++) {
            sum += Math.log(Math.sqrt(2 * Math.PI) * conditionalSd(column));
        }
        return sum;
    }

    /** The log predictive density of a row under the posterior of the other rows. */
    public double leftOut(int row) {
        double kept = 1 - lineVariance(x[row]) / (unit * unit);
        return logNormal((y[row] - lineMean(x[row])) / kept, 0, unit * unit / kept);
    }

    public static double logNormal(double value, double mean, double variance) {
        return -(Math.log(2 * Math.PI * variance) + (value - mean) * (value - mean) / variance) / 2;
    }
}
