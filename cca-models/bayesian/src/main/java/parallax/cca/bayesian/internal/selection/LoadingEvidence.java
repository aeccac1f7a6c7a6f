package parallax.cca.bayesian.internal.selection;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.internal.rows.linear.ViewParameters;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.LoadingBayesFactor;

/**
 * What one factor's loadings in one view amount to, given the factor's scores. Nothing here depends on a feature's unit.
 *
 * @param share the mean over the features of the share of variance that the factor explains, in the sample group where that is largest
 * @param logBayesFactor the log of how much likelier the view is with these loadings, under the prior variance that suits
 *     them best, than with none and with noise that takes up their variance
 */
record LoadingEvidence(double share, double logBayesFactor) {
    /** A factor is dominant in a view if it explains this many times as much as all weaker ones and the noise together. */
    private static final double DOMINANCE = 4;

    /** The view in one sample group, or in all rows, for scores of variance 1. {@code degreesOfFreedom} are those of its features there. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Group(ViewParameters view, double[] degreesOfFreedom) {}

    /** One for each factor. */
    static List<LoadingEvidence> of(List<Group> groups) {
        List<double[]> shares =
                groups.stream().map(LoadingEvidence::computeShares).toList();
        int[] features = groups.get(0).view.varying().stream()
                .filter(j -> groups.stream().anyMatch(group -> group.degreesOfFreedom[j] > 0))
                .toArray();
        return IntStream.range(0, groups.get(0).view.loadings().numCols)
                .mapToObj(factor -> new LoadingEvidence(
                        shares.stream().mapToDouble(own -> own[factor]).max().orElseThrow(),
                        computeLogBayesFactor(groups, factor, features)))
                .toList();
    }

    /**
     * For each feature, the variance that a share is relative to. It leaves out dominant factors and any stronger, beside which
     * all others would seem negligible.
     */
    static double[] computeReferenceVariances(ViewParameters view) {
        int k = view.loadings().numCols;
        double[] totals = sumVariances(view, Matrices.indices(k));
        double[] shares = new double[k];
        int[] features = view.varying().stream().toArray();
        for (int j : features) {
            for (int factor = 0; factor < k; factor++) {
                double loading = view.loadings().get(j, factor);
                shares[factor] += loading * loading / totals[j] / features.length;
            }
        }
        int[] order = Matrices.descendingOrder(shares);
        int dominantCount = 0;
        double remainder = 1;
        for (int rank = 0; rank < k; rank++) {
            remainder -= shares[order[rank]];
            dominantCount = shares[order[rank]] > DOMINANCE * remainder ? rank + 1 : dominantCount;
        }
        return dominantCount == 0 ? totals : sumVariances(view, Arrays.copyOfRange(order, dominantCount, k));
    }

    private static double[] sumVariances(ViewParameters view, int[] factors) {
        double[] sums = new double[view.features()];
        for (int j = 0; j < sums.length; j++) {
            sums[j] = view.variance(j);
            for (int factor : factors) {
                sums[j] += view.loadings().get(j, factor) * view.loadings().get(j, factor);
            }
        }
        return sums;
    }

    private static double[] computeShares(Group group) {
        ViewParameters view = group.view;
        DMatrixRMaj variances = Objects.requireNonNull(view.uncertainty());
        double[] denominators = computeReferenceVariances(view);
        int[] features = view.varying().stream()
                .filter(j -> group.degreesOfFreedom[j] > 0)
                .toArray();
        double[] shares = new double[view.loadings().numCols];
        for (int j : features) {
            for (int factor = 0; factor < shares.length; factor++) {
                double square = view.loadings().get(j, factor) * view.loadings().get(j, factor);
                shares[factor] += Math.min(1, (square + variances.get(j, factor)) / denominators[j]) / features.length;
            }
        }
        return shares;
    }

    private static double computeLogBayesFactor(List<Group> groups, int factor, int[] features) {
        double[] chiSquares = new double[features.length];
        double[] degreesOfFreedom = new double[features.length];
        for (int i = 0; i < features.length; i++) {
            int j = features[i];
            double signal = 0;
            double shrinkage = 0;
            double squaredWeights = 0;
            for (Group group : groups) {
                double weight =
                        Objects.requireNonNull(group.view.uncertainty()).get(j, factor) / group.view.variance(j);
                signal += group.degreesOfFreedom[j]
                        * Math.pow(group.view.loadings().get(j, factor), 2)
                        / group.view.variance(j);
                // The prior shrank the least-squares loading by the ratio of its posterior variance to its sampling
                // variance.
                shrinkage += group.degreesOfFreedom[j] * weight;
                squaredWeights += group.degreesOfFreedom[j] * weight * weight;
            }
            chiSquares[i] = shrinkage > 0 ? signal / Math.pow(Math.min(1, shrinkage), 2) : 0;
            // Kish's effective size: only the groups in which the factor varies tell its loadings from their noise.
            degreesOfFreedom[i] = squaredWeights > 0 ? shrinkage * shrinkage / squaredWeights : 1;
        }
        return LoadingBayesFactor.computeLog(chiSquares, i -> degreesOfFreedom[i]);
    }
}
