package parallax.cca.ppca;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.classical.internal.solve.Design;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Capacitance;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/** The normal distribution N(mean, WW' + sigma<sup>2</sup>I) in p dimensions, at O(pq) per row for q columns of W. */
public final class PpcaDistribution {
    private final DMatrixRMaj w;
    private final double[] mean;
    private final double sigma2;
    /** W'W + sigma2 I. */
    private final Capacitance capacitance;

    private final double logNormalizer;

    private PpcaDistribution(DMatrixRMaj w, double[] mean, double sigma2) {
        this.w = w;
        this.mean = mean;
        this.sigma2 = sigma2;
        capacitance = new Capacitance(Products.gram(w), sigma2);
        double logDeterminant = capacitance.computeLogDeterminant();
        if (Double.isNaN(logDeterminant)) {
            throw new BadInputException(
                    "W is not finite, or its columns are dependent and sigma2 is lost beside them.");
        }

        logNormalizer =
                -(w.numRows * Math.log(2 * Math.PI) + (w.numRows - w.numCols) * Math.log(sigma2) + logDeterminant) / 2;
    }

    /** Returns the distribution with copies of these parameters; {@code sigma2} is the noise variance. */
    public static PpcaDistribution of(DMatrixRMaj w, double[] mean, double sigma2) {
        if (w.numRows != mean.length || w.numCols == 0) {
            throw new BadInputException("W is " + w.numRows + " x " + w.numCols + ", but needs a row for each of the "
                    + mean.length + " means and at least one column.");
        }
        if (!(sigma2 > 0 && Double.isFinite(sigma2 + Vectors.maxAbs(mean)))) {
            throw new BadInputException(
                    "The mean must be finite, and sigma2 positive and finite; sigma2 is " + sigma2 + ".");
        }
        return new PpcaDistribution(w.copy(), mean.clone(), sigma2);
    }

    /** Returns a copy of W, p x q. */
    public DMatrixRMaj w() {
        return w.copy();
    }

    /** Returns a copy of the mean. */
    public double[] mean() {
        return mean.clone();
    }

    /** Returns the noise variance. */
    public double sigma2() {
        return sigma2;
    }

    /** Returns the covariance of z given any row. */
    public DMatrixRMaj posteriorCovariance() {
        DMatrixRMaj covariance = capacitance.computeInverse();
        Vectors.scale(sigma2, covariance.data);
        return covariance;
    }

    /** Returns an estimator of distributions with as many latent dimensions as this one. */
    public ProbabilisticPca estimator() {
        return ProbabilisticPca.defaults().latentDimensions(w.numCols);
    }

    /** Returns the density at one point. */
    public double density(double[] x) {
        return Math.exp(logDensity(x));
    }

    /** Returns the log density at one point. */
    public double logDensity(double[] x) {
        return logDensities(DMatrixRMaj.wrap(1, x.length, x))[0];
    }

    /** Returns the log density of each row. */
    public double[] logDensities(DMatrixRMaj rows) {
        return logDensities(centred(rows));
    }

    /** Returns the mean of z given one point. */
    public double[] transform(double[] x) {
        return transform(DMatrixRMaj.wrap(1, x.length, x)).data;
    }

    /** Returns the mean of z given each row. */
    public DMatrixRMaj transform(DMatrixRMaj rows) {
        return transform(centred(rows));
    }

    /** Draws one point. */
    public double[] sample(UniformRandomProvider random) {
        return sample(1, random).data;
    }

    /** Draws {@code count} rows. */
    public DMatrixRMaj sample(int count, UniformRandomProvider random) {
        ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
        DMatrixRMaj z = new DMatrixRMaj(count, w.numCols);
        Arrays.setAll(z.data, at -> normal.sample());
        DMatrixRMaj rows = Products.timesTranspose(z, w);
        double sigma = Math.sqrt(sigma2);
        Arrays.setAll(rows.data, at -> rows.data[at] + mean[at % mean.length] + sigma * normal.sample());
        return rows;
    }

    DMatrixRMaj transform(CentredRows residuals) {
        return capacitance.solveRows(Design.of(residuals).times(w));
    }

    /** The quadratic form is |z|^2 + |r - Wz|^2/sigma2, in which nothing cancels however small sigma2 is. */
    double[] logDensities(CentredRows residuals) {
        DMatrixRMaj z = transform(residuals);
        int q = w.numCols;
        double[][] directions = new double[q][];
        Arrays.setAll(directions, d -> Matrices.column(w, d));
        double[] densities = new double[residuals.rows()];
        Parallel.split(densities.length, (long) densities.length * mean.length, (from, to) -> {
            DMatrixRMaj noise = new DMatrixRMaj(1, mean.length);
            for (int i = from; i < to; i++) {
                residuals.copy(new LazyMatrix.Block(i, 1, 0, mean.length), noise, 0);
                for (int d = 0; d < q; d++) {
                    Vectors.addScaled(-z.data[i * q + d], directions[d], noise.data);
                }
                densities[i] = logNormalizer
                        - (Vectors.dot(z.data, i * q, z.data, i * q, q) + Vectors.dot(noise.data, noise.data) / sigma2)
                                / 2;
            }
        });
        return densities;
    }

    private CentredRows centred(DMatrixRMaj rows) {
        if (rows.numCols != mean.length) {
            throw new BadInputException("A point has " + rows.numCols + " values, but the distribution has "
                    + mean.length + " dimensions.");
        }
        return CentredRows.of(rows, mean, Vectors.filled(mean.length, 1));
    }
}
