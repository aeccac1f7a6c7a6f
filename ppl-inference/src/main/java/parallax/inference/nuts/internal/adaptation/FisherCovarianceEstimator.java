package parallax.inference.nuts.internal.adaptation;

import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.Heuristic;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.linalg.Triangular;

/**
 * Estimates a posterior's covariance from draws and their gradients, one per row (Seyboldt, Carlson and Carpenter 2026). The
 * S that solves S Cov(g) S = Cov(x) is exact for a normal posterior from as few draws as it has dimensions, plus one.
 */
public record FisherCovarianceEstimator(DMatrixRMaj positions, DMatrixRMaj gradients) {
    /** Makes directions that the draws have not explored come out with variance 1. */
    private static final double RIDGE = 1e-5;

    /** Only a chain far from the posterior has larger values, whose fourth powers would overflow. */
    private static final double MAX_MAGNITUDE = 1e50;

    /** Directions with their variances, widest first. Any that it leaves out have variance 1. */
    public Optional<SymmetricEigen> estimateCovariance() {
        if (!(Vectors.maxAbs(positions.data) < MAX_MAGNITUDE && Vectors.maxAbs(gradients.data) < MAX_MAGNITUDE)) {
            return Optional.empty();
        }
        int all = positions.numRows;
        if (2 * all >= positions.numCols) {
            return centred(0, all).geometricMean();
        }
        if (!Heuristic.DIRECTION_VALIDATION.isEnabled()) {
            return centred(0, all).estimateInSpan();
        }
        // With far fewer draws than dimensions, the estimate has spurious directions.
        int split = all - Math.max(3, all / 3);
        return split < 3 ? Optional.empty() : centred(0, split).estimateInSpan().map(centred(split, all)::measure);
    }

    /** Gives each direction the median of its proposed variance, the measured one and 1. */
    private SymmetricEigen measure(SymmetricEigen suggested) {
        double[] spread = sumsOfSquares(Products.times(positions, suggested.vectors()));
        double[] steepness = sumsOfSquares(Products.times(gradients, suggested.vectors()));
        double[] variances = new double[spread.length];
        Arrays.setAll(variances, i -> {
            double measured = Math.sqrt((spread[i] + RIDGE) / (steepness[i] + RIDGE));
            double proposedVariance = suggested.values()[i];
            return Math.max(Math.min(proposedVariance, 1), Math.min(Math.max(proposedVariance, 1), measured));
        });
        int[] order = Matrices.descendingOrder(variances);
        return new SymmetricEigen(Matrices.entries(variances, order), Matrices.columns(suggested.vectors(), order));
    }

    private Optional<SymmetricEigen> estimateInSpan() {
        DMatrixRMaj basis = basisOf(CommonOps_DDRM.concatRowsMulti(positions, gradients));
        return new FisherCovarianceEstimator(Products.times(positions, basis), Products.times(gradients, basis))
                .geometricMean()
                .map(inBasis -> new SymmetricEigen(inBasis.values(), Products.times(basis, inBasis.vectors())));
    }

    /** With Cov(g) = R R', the solution is S = R^-T (R' Cov(x) R)^(1/2) R^-1. */
    private Optional<SymmetricEigen> geometricMean() {
        DMatrixRMaj root = scatter(gradients);
        if (root.numRows == 0 || !Triangular.cholesky(root)) {
            return Optional.empty();
        }
        SymmetricEigen middle =
                SymmetricEigen.of(Products.transposeTimes(root, Products.times(scatter(positions), root)));
        DMatrixRMaj half = middle.vectors();
        CommonOps_DDRM.multCols(
                half,
                Arrays.stream(middle.values())
                        .map(value -> Math.pow(Math.max(value, RIDGE * RIDGE), 0.25))
                        .toArray());
        Triangular.solveLowerTransposed(root, half);
        SymmetricEigen covariance = SymmetricEigen.of(Products.timesTranspose(half, half));
        return Optional.of(covariance).filter(eigen -> eigen.values()[root.numRows - 1] > 0);
    }

    private FisherCovarianceEstimator centred(int from, int to) {
        return new FisherCovarianceEstimator(centredRows(positions, from, to), centredRows(gradients, from, to));
    }

    /** Orthonormal columns that span the rows. */
    private static DMatrixRMaj basisOf(DMatrixRMaj rows) {
        SymmetricEigen gram = SymmetricEigen.of(Products.timesTranspose(rows, rows));
        int rank = (int) Arrays.stream(gram.values())
                .filter(value -> value > 1e-11 * gram.values()[0])
                .count();
        DMatrixRMaj weights = gram.first(rank).vectors();
        CommonOps_DDRM.divideCols(
                weights, Arrays.stream(gram.values(), 0, rank).map(Math::sqrt).toArray());
        return Products.transposeTimes(rows, weights);
    }

    private static DMatrixRMaj centredRows(DMatrixRMaj matrix, int from, int to) {
        DMatrixRMaj rows = CommonOps_DDRM.extract(matrix, from, to, 0, matrix.numCols);
        double[] sums = CommonOps_DDRM.sumCols(rows, null).data;
        for (int row = 0; row < rows.numRows; row++) {
            Vectors.addScaled(-1.0 / rows.numRows, sums, 0, rows.data, row * rows.numCols, rows.numCols);
        }
        return rows;
    }

    private static double[] sumsOfSquares(DMatrixRMaj columns) {
        return CommonOps_DDRM.sumCols(CommonOps_DDRM.elementMult(columns, columns, null), null).data;
    }

    private static DMatrixRMaj scatter(DMatrixRMaj rows) {
        DMatrixRMaj scatter = Products.gram(rows);
        for (int i = 0; i < scatter.numRows; i++) {
            scatter.add(i, i, RIDGE);
        }
        return scatter;
    }
}
