package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.inference.internal.covariance.RowWeights;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.LogSum;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.numerics.internal.statistics.LoadingBayesFactor;

/**
 * The activity of a factor of a bilinear product: the {@link LoadingBayesFactor} of its loadings given all the other factors, against the
 * KL divergence of its scores from their prior. It does not depend on whether the relevance precisions have converged.
 */
final class ComponentBayesFactors implements ComponentActivity {
    private final BilinearProduct product;
    private final Elbo elbo;
    private final VariationalPosterior approximation;
    private final int k;
    private final double[] klDivergences;

    /** Computed on demand, since it takes a pass over the loadings. */
    private double @Nullable [] ratios;

    ComponentBayesFactors(BilinearProduct product, Elbo elbo, VariationalPosterior approximation) {
        this.product = product;
        this.elbo = elbo;
        this.approximation = approximation;
        k = product.factor(elbo).size();
        klDivergences = computeKlDivergences(approximation.gaussian(product.scores()));
    }

    /** Whether a factor's scores hardly differ from their prior. A divergence of d in each row is worth about d^2 nats of evidence there. */
    @Override
    public boolean isNegligible(int factor) {
        Node scores = elbo.node(product.scores());
        return 2 * klDivergences[factor] < Math.sqrt(scores.plates().cells() * scores.multiplicity());
    }

    /** Each factor's log Bayes factor over its KL divergence, up to {@link #MAX_CANDIDATE_RATIO}. */
    @Override
    public double[] computeRatios() {
        if (ratios == null) {
            double[] logBayesFactors = new double[k];
            Elbo likelihood = elbo.only(term -> !product.isPrior(term));
            product.loadings().forEach(id -> addLogBayesFactors(elbo.node(id), likelihood, logBayesFactors));
            ratios = IntStream.range(0, k)
                    .mapToDouble(j -> klDivergences[j] > 0
                            ? Math.min(MAX_CANDIDATE_RATIO, logBayesFactors[j] / klDivergences[j])
                            : 0)
                    .toArray();
        }
        return ratios;
    }

    private double[] computeKlDivergences(GaussianFactor scores) {
        double[] squares = scores.expectedSquare(new BitSet()).cells;
        double[] variances = scores.computeVariances().cells;
        double rows = scores.node().plates().cells();
        double copies = rows * scores.node().multiplicity() * k / variances.length;
        double[] divergences = new double[k];
        for (int j = 0; j < k; j++) {
            LogSum logRatios = new LogSum();
            for (int cell = j; cell < variances.length; cell += k) {
                logRatios.add(squares[j * (k + 1)] / rows / variances[cell]);
            }
            divergences[j] = copies * logRatios.get() / 2;
        }
        return divergences;
    }

    /** Adds the part of one table, whose loadings are {@code node}, to each factor's sum. */
    private void addLogBayesFactors(Node node, Elbo likelihood, double[] sums) {
        DenseArray means = approximation.gaussian(node.id()).mean();
        double[] linear = likelihood.message(node.id(), Statistic.VALUE, approximation).cells;
        // The weights of the loadings' squares: their products with the means, and their diagonals.
        double[] products;
        double[] diagonals;
        Optional<RowWeights> weights =
                likelihood.getMessages(node, approximation).findRowWeights();
        if (weights.isPresent()) {
            products = weights.get().multiply(means);
            diagonals = weights.get().extractDiagonals();
        } else {
            DenseArray quadratic = likelihood.message(node.id(), Statistic.SQUARE, approximation);
            int lines = quadratic.cells.length / k;
            products = GaussianFactor.times(node, quadratic, means).cells;
            diagonals = means.generate(cell -> quadratic.cells[cell % lines * k + cell % k]).cells;
        }
        double[][] chiSquares = new double[k][node.plates().size()];
        int[] observedCounts = new int[k];
        for (int cell = 0; cell < linear.length; cell += k) {
            for (int j = 0; j < k; j++) {
                double precision = -2 * diagonals[cell + j];
                double weight = linear[cell + j] + 2 * products[cell + j] + precision * means.cells[cell + j];
                if (precision > 0) {
                    chiSquares[j][observedCounts[j]++] = weight * weight / precision;
                }
            }
        }
        for (int j = 0; j < k; j++) {
            sums[j] += node.multiplicity()
                    * LoadingBayesFactor.computeLog(
                            Arrays.copyOf(chiSquares[j], observedCounts[j]), feature -> Double.POSITIVE_INFINITY);
        }
    }
}
