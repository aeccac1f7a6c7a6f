package parallax.cca.internal.outcome;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;

/**
 * The regression of a coded outcome on held-out predictions of it from several sources (Breiman 1996). Each source gets one non-negative
 * weight, so one that only overfitted gets none. With enough samples, a ridge regression corrects those weights column by column.
 *
 * @param coefficients a row for each column of the predictions, and a column for each of the outcome's
 * @param residualRoot the Cholesky factor of the residual covariance of new samples
 */
record StackedRegression(DMatrixRMaj coefficients, DMatrixRMaj residualRoot) {
    /** The ridges that are tried, in pseudo-observations for each column of the predictions. */
    private static final double[] RIDGES = {10, 3, 1, 0.3, 0.1};

    /** The deviance that a parameter gains on noise. It is twice the usual, since every fold trains the predictions of the others. */
    private static final double CHANCE_GAIN = 2;

    /** As in Akaike's criterion, a parameter also costs 1 on new samples. */
    private static final double PARAMETER_COST = CHANCE_GAIN + 1;

    /** The variance of one column needs no prior, but must stay above 0 for an exact fit. */
    private static final double MIN_PRIOR_WEIGHT = 1e-9;

    private static final int MAX_SWEEPS = 2000;
    private static final double TOLERANCE = 1e-9;

    private record Candidate(DMatrixRMaj coefficients, double parameterCount, double deviance) {}

    /** Takes the sources' {@code predictions} side by side, each as wide as the {@code targets}. */
    static StackedRegression fit(DMatrixRMaj predictions, DMatrixRMaj targets) {
        Candidate best = Collections.min(
                listCandidates(predictions, targets),
                Comparator.comparingDouble(
                        candidate -> candidate.deviance + PARAMETER_COST * candidate.parameterCount));
        // Copas's (1983) shrinkage removes the part of the gain that noise would give.
        double gain = computeDeviance(predictions, targets, best.coefficients.createLike()) - best.deviance;
        double chanceGain = CHANCE_GAIN * best.parameterCount;
        double shrinkage = gain > chanceGain ? 1 - chanceGain / gain : 0;
        Vectors.scale(shrinkage, best.coefficients.data);
        DMatrixRMaj root = factorResidualCovariance(predictions, targets, best.coefficients);
        double optimism = PARAMETER_COST * shrinkage * best.parameterCount / Math.max(1, targets.getNumElements());
        Vectors.scale(Math.sqrt(1 + optimism), root.data);
        return new StackedRegression(best.coefficients, root);
    }

    DMatrixRMaj predict(DMatrixRMaj predictions) {
        return Products.times(predictions, coefficients);
    }

    private static List<Candidate> listCandidates(DMatrixRMaj predictions, DMatrixRMaj targets) {
        int width = targets.numCols;
        DMatrixRMaj gram = Products.gram(predictions);
        DMatrixRMaj cross = Products.transposeTimes(predictions, targets);
        double[] weights = solveNonNegative(gram, cross);
        DMatrixRMaj weighted = cross.createLike();
        for (int row = 0; row < weighted.numRows; row++) {
            weighted.set(row, row % width, weights[row / width]);
        }
        long weightCount = Arrays.stream(weights).filter(weight -> weight > 0).count();
        List<Candidate> candidates = new ArrayList<>();
        candidates.add(new Candidate(weighted, weightCount, computeDeviance(predictions, targets, weighted)));
        DMatrixRMaj gradient = CommonOps_DDRM.subtract(cross, Products.times(gram, weighted), null);
        for (double ridge : width == 1 ? new double[0] : RIDGES) {
            DMatrixRMaj inverse = invertWithRidge(gram, width, ridge * gram.numRows / targets.getNumElements());
            DMatrixRMaj corrected = CommonOps_DDRM.add(weighted, Products.times(inverse, gradient), null);
            candidates.add(new Candidate(
                    corrected,
                    weightCount + width * Vectors.dot(inverse.data, gram.data),
                    computeDeviance(predictions, targets, corrected)));
        }
        return candidates;
    }

    /** Returns each source's weight, by coordinate descent on the squared error. */
    private static double[] solveNonNegative(DMatrixRMaj gram, DMatrixRMaj cross) {
        int width = cross.numCols;
        double[] weights = new double[gram.numRows / width];
        double[][] products = new double[weights.length][weights.length];
        for (int source = 0; source < weights.length; source++) {
            int row = source * width;
            Arrays.setAll(products[source], other -> sumDiagonal(gram, row, other * width, width));
        }
        double change = Double.POSITIVE_INFINITY;
        for (int sweep = 0; sweep < MAX_SWEEPS && change > TOLERANCE; sweep++) {
            change = 0;
            for (int source = 0; source < weights.length; source++) {
                double gradient = sumDiagonal(cross, source * width, 0, width) - Vectors.dot(products[source], weights);
                double curvature = products[source][source];
                double step = curvature > 0 ? Math.max(-weights[source], gradient / curvature) : 0;
                weights[source] += step;
                change = Math.max(change, Math.abs(step));
            }
        }
        return weights;
    }

    /** Adds to each column {@code fraction} times the sum of squares of its source, or 1 for a source of zeros. */
    private static DMatrixRMaj invertWithRidge(DMatrixRMaj gram, int width, double fraction) {
        DMatrixRMaj root = gram.copy();
        for (int column = 0; column < root.numRows; column++) {
            int first = column - column % width;
            double squares = sumDiagonal(gram, first, first, width);
            root.add(column, column, squares > 0 ? fraction * squares : 1);
        }
        Triangular.cholesky(root);
        DMatrixRMaj inverse = root.createLike();
        Triangular.inverseOfGram(root, inverse);
        return inverse;
    }

    private static double sumDiagonal(DMatrixRMaj matrix, int row, int column, int length) {
        double sum = 0;
        for (int offset = 0; offset < length; offset++) {
            sum += matrix.get(row + offset, column + offset);
        }
        return sum;
    }

    /** Returns -2 times the Gaussian log-likelihood, up to a constant. */
    private static double computeDeviance(DMatrixRMaj predictions, DMatrixRMaj targets, DMatrixRMaj coefficients) {
        double[] diagonal = Matrices.diagonal(factorResidualCovariance(predictions, targets, coefficients));
        return 2.0 * targets.numRows * Arrays.stream(diagonal).map(Math::log).sum();
    }

    /** One pseudo-observation of the outcome's own covariance, the identity, keeps that of the residuals well conditioned. */
    private static DMatrixRMaj factorResidualCovariance(
            DMatrixRMaj predictions, DMatrixRMaj targets, DMatrixRMaj coefficients) {
        int rowCount = targets.numRows;
        double priorWeight = targets.numCols == 1 ? MIN_PRIOR_WEIGHT : 1;
        DMatrixRMaj root =
                Products.gram(CommonOps_DDRM.subtract(targets, Products.times(predictions, coefficients), null));
        CommonOps_DDRM.addEquals(root, priorWeight, CommonOps_DDRM.identity(targets.numCols));
        Vectors.scale(1 / (rowCount + priorWeight), root.data);
        Triangular.cholesky(root);
        return root;
    }
}
