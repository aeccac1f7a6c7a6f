package parallax.cca.internal.outcome;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Triangular;

/**
 * Class probabilities from the predicted mean f and the residual covariance R of the coded outcome. The likelihood of a class with
 * contrasts y is N(y; f, R) / N(y; 0, I), which for a least-squares f is linear discriminant analysis. Scores that are not normal
 * make that overconfident, so the log-likelihoods are tempered by the factor that suits the held-out samples best.
 */
final class Discriminant {
    /** So many held-out samples count as of unknown class, which keeps the probabilities off 0 and 1 when none is misclassified. */
    private static final double SMOOTHING = 0.25;

    private static final int BISECTION_STEPS = 40;

    private final double[] shares;

    /** The inverse of R times the contrasts, with a column for each class. */
    private final DMatrixRMaj slopes;

    private final double[] intercepts;
    private final double inverseTemperature;

    /** Takes the predicted {@code means} of held-out samples, and the index of each one's class. */
    Discriminant(OutcomeCoding coding, DMatrixRMaj residualRoot, DMatrixRMaj means, double[] classIndices) {
        shares = coding.shares();
        DMatrixRMaj contrasts = CommonOps_DDRM.transpose(coding.computeContrasts(), null);
        slopes = contrasts.copy();
        Triangular.solveLower(residualRoot, slopes);
        Triangular.solveLowerTransposed(residualRoot, slopes);
        intercepts = new double[shares.length];
        Arrays.setAll(intercepts, index -> {
            double[] y = Matrices.column(contrasts, index);
            return Vectors.dot(y, Vectors.difference(y, Matrices.column(slopes, index))) / 2;
        });
        inverseTemperature = findInverseTemperature(computeLogLikelihoods(means), classIndices);
    }

    /** Returns a row for each row of predicted {@code means}, and a column for each class. */
    DMatrixRMaj computeProbabilities(DMatrixRMaj means) {
        return applyBayesRule(computeLogLikelihoods(means), inverseTemperature);
    }

    private DMatrixRMaj computeLogLikelihoods(DMatrixRMaj means) {
        DMatrixRMaj values = Products.times(means, slopes);
        Arrays.setAll(values.data, cell -> values.data[cell] + intercepts[cell % intercepts.length]);
        return values;
    }

    private DMatrixRMaj applyBayesRule(DMatrixRMaj logLikelihoods, double factor) {
        DMatrixRMaj probabilities = logLikelihoods.createLike();
        double[] logShares = Arrays.stream(shares).map(Math::log).toArray();
        for (int row = 0; row < probabilities.numRows; row++) {
            double[] logits = logShares.clone();
            Vectors.addScaled(factor, logLikelihoods.data, row * logits.length, logits, 0, logits.length);
            Vectors.softmaxInPlace(logits);
            System.arraycopy(logits, 0, probabilities.data, row * logits.length, logits.length);
        }
        return probabilities;
    }

    /** The log loss is convex in the factor, so this bisects [0, 1] on the sign of its derivative. */
    private double findInverseTemperature(DMatrixRMaj logLikelihoods, double[] classIndices) {
        double total = classIndices.length + SMOOTHING;
        double atTargets = SMOOTHING / total * Vectors.sum(Matrices.times(logLikelihoods, shares));
        for (int row = 0; row < classIndices.length; row++) {
            atTargets += classIndices.length / total * logLikelihoods.get(row, (int) classIndices[row]);
        }
        double lower = 0;
        double upper = 1;
        for (int step = 0; step < BISECTION_STEPS; step++) {
            double middle = (lower + upper) / 2;
            if (Vectors.dot(applyBayesRule(logLikelihoods, middle).data, logLikelihoods.data) < atTargets) {
                lower = middle;
            } else {
                upper = middle;
            }
        }
        return lower;
    }
}
