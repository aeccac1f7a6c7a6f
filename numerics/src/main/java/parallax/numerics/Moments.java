package parallax.numerics;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.PseudoRows;

/**
 * The weighted count, mean and scatter of some rows: the sufficient statistics of a Gaussian model. Immutable. The scatter is
 * taken about the mean, so a large offset costs no precision, and moments of separate rows merge exactly.
 */
public final class Moments {
    private static final double RELATIVE_TOLERANCE = 1e-13;

    private final double count;
    private final double[] mean;
    private final DMatrixRMaj scatter;

    private Moments(double count, double[] mean, DMatrixRMaj scatter) {
        this.count = count;
        this.mean = mean;
        this.scatter = scatter;
    }

    /** Returns the moments of the rows, each with weight one. */
    public static Moments of(DMatrixRMaj rows) {
        return of(rows, Vectors.filled(rows.numRows, 1));
    }

    /** Returns the moments of the rows, where a weight of two counts as the row twice. */
    public static Moments of(DMatrixRMaj rows, double[] weights) {
        if (weights.length != rows.numRows) {
            throw new BadInputException("There are " + rows.numRows + " rows but " + weights.length + " weights.");
        }
        for (int i = 0; i < weights.length; i++) {
            if (!(weights[i] >= 0 && Double.isFinite(weights[i]))) {
                throw new BadInputException(
                        "Row " + (i + 1) + " has weight " + weights[i] + "; weights must be finite and not negative.");
            }
        }
        CentredRows centred = CentredRows.of(rows).weighted(weights).recentred();
        return new Moments(Vectors.sum(weights), centred.centre(), Products.gram(centred));
    }

    /** Returns the moments with these parts, such as ones that were stored. The arguments are copied. */
    public static Moments of(double count, double[] mean, DMatrixRMaj scatter) {
        if (!(count >= 0) || scatter.numRows != mean.length || scatter.numCols != mean.length) {
            throw new BadInputException("A count of " + count + ", " + mean.length + " means and a " + scatter.numRows
                    + " x " + scatter.numCols + " scatter are not the moments of any rows.");
        }
        return new Moments(count, mean.clone(), scatter.copy());
    }

    /** Returns the moments that {@link #toArray} stored. */
    public static Moments fromArray(double[] stored) {
        int p = (int) Math.sqrt(stored.length - 1.0);
        if (stored.length != 1 + p + p * p || !Double.isFinite(Vectors.maxAbs(stored))) {
            throw new BadInputException("These " + stored.length + " numbers are not stored moments.");
        }
        DMatrixRMaj scatter = DMatrixRMaj.wrap(p, p, Arrays.copyOfRange(stored, 1 + p, stored.length));
        return of(stored[0], Arrays.copyOfRange(stored, 1, 1 + p), scatter);
    }

    /** Returns the count, the mean and the scatter's rows, one after another, to store or to send. */
    public double[] toArray() {
        int p = mean.length;
        double[] stored = new double[1 + p + p * p];
        stored[0] = count;
        System.arraycopy(mean, 0, stored, 1, p);
        System.arraycopy(scatter.data, 0, stored, 1 + p, p * p);
        return stored;
    }

    /** Returns the total weight: the number of rows if they are unweighted. */
    public double count() {
        return count;
    }

    /** Returns a copy of the weighted mean. */
    public double[] mean() {
        return mean.clone();
    }

    /** Returns the diagonal of the {@link #scatter}. */
    public double[] scatterDiagonal() {
        return Matrices.diagonal(scatter);
    }

    /** Returns a copy of the weighted sum of (x - mean)(x - mean)'. */
    public DMatrixRMaj scatter() {
        return scatter.copy();
    }

    /**
     * Returns pseudo-rows that have this mean and scatter if each counts {@code count() / rows} times: one more than the
     * scatter has rank, and at least four.
     */
    public DMatrixRMaj standIns() {
        if (count == 0) {
            throw new BadInputException("There are no rows.");
        }
        return PseudoRows.addMean(PseudoRows.ofGram(scatter, RELATIVE_TOLERANCE).rows(), count, mean);
    }

    /** Returns the moments of these rows and the other's together (Chan, Golub and LeVeque 1979). */
    public Moments merge(Moments other) {
        int p = mean.length;
        if (other.mean.length != p) {
            throw new BadInputException(
                    "Moments of " + p + " and of " + other.mean.length + " features cannot be merged.");
        }
        if (count == 0 || other.count == 0) {
            return count == 0 ? other : this;
        }
        double total = count + other.count;
        double[] meanDifference = Vectors.difference(other.mean, mean);
        double[] mergedMean = mean();
        Vectors.addScaled(other.count / total, meanDifference, mergedMean);
        DMatrixRMaj merged = CommonOps_DDRM.add(scatter, other.scatter, null);
        Vectors.scale(Math.sqrt(count / total * other.count), meanDifference);
        for (int i = 0; i < p; i++) {
            Vectors.addScaled(meanDifference[i], meanDifference, 0, merged.data, i * p, p);
        }
        return new Moments(total, mergedMean, merged);
    }
}
