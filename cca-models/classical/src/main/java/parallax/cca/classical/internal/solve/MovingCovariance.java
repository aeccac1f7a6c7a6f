package parallax.cca.classical.internal.solve;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/** The weighted covariance of narrow views as the row weights change, at a cost that follows the rows that changed. */
public final class MovingCovariance {
    /** Once a variance has fallen to this share of its peak, subtraction has cost too many digits. */
    private static final double CANCELLED = 1e-3;

    private final Problem problem;
    /** The rows about the mean at the last fresh start, and their weighted sums and sums of products. */
    private Problem centredProblem;

    private double[] sums = new double[0];
    private DMatrixRMaj products = new DMatrixRMaj(0, 0);
    private double[] peaks = new double[0];
    private double[] weights;

    /** Starts with no rows. */
    public MovingCovariance(Problem problem) {
        this.problem = problem;
        centredProblem = problem;
        weights = new double[problem.rows()];
    }

    /** Returns the covariance about the weighted mean, with divisor sum(weights) - 1. */
    public Covariance at(double[] next) {
        double[] change = Vectors.difference(next, weights);
        weights = next.clone();
        if (2L * countNonZero(change) < countNonZero(next)) {
            add(change, 1);
            add(Vectors.scale(-1, change), -1);
            DMatrixRMaj scatter = scatter();
            if (isPrecise(scatter)) {
                return covariance(scatter);
            }
        }
        centredProblem = problem.centredOn(next);
        products = Products.gram(centredProblem.weightedRows(next));
        sums = new double[products.numRows];
        peaks = Matrices.diagonal(products);
        return covariance(products.copy());
    }

    /** Adds or takes away the rows whose entry is positive. */
    private void add(double[] amounts, int sign) {
        LazyMatrix rows = centredProblem.weightedRows(amounts);
        if (rows.rows() == 0) {
            return;
        }
        Vectors.addScaled(sign, Products.gram(rows).data, products.data);
        double[] roots = Arrays.stream(amounts)
                .filter(amount -> amount > 0)
                .map(Math::sqrt)
                .toArray();
        Vectors.addScaled(sign, Products.transposeTimes(rows, LazyMatrix.of(new DMatrixRMaj(roots))).data, sums);
        Arrays.setAll(peaks, j -> Math.max(peaks[j], products.get(j, j)));
    }

    private DMatrixRMaj scatter() {
        DMatrixRMaj scatter = products.copy();
        double count = Vectors.sum(weights);
        for (int j = 0; problem.isCentred() && j < sums.length; j++) {
            Vectors.addScaled(-sums[j] / count, sums, 0, scatter.data, j * sums.length, sums.length);
        }
        return scatter;
    }

    private boolean isPrecise(DMatrixRMaj scatter) {
        return IntStream.range(0, peaks.length).allMatch(j -> scatter.get(j, j) >= CANCELLED * peaks[j]);
    }

    private Covariance covariance(DMatrixRMaj scatter) {
        return problem.covarianceOf(scatter, Vectors.sum(weights));
    }

    private static int countNonZero(double[] values) {
        int count = 0;
        for (double value : values) {
            count += value != 0 ? 1 : 0;
        }
        return count;
    }
}
