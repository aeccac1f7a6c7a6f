package parallax.inference.meanfield.internal.elbo;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;

/**
 * The coefficients of a regression that is the prior mean of some scores, with one independent regression for each factor. With those
 * coefficients refitted, the prior is still quadratic in each factor's scores, as one with mean zero is.
 *
 * @param terms those in which the scores multiply the coefficients
 */
public record PriorMean(Node scores, Node coefficients, List<Term> terms) {
    /** The labels of the two factors whose scores multiply each other. */
    private static final int FIRST_FACTOR = Monomial.MAX_AXES;

    private static final int SECOND_FACTOR = Monomial.MAX_AXES + 1;

    /** Finds it for a node with one plate of vectors. The coefficients must be one Gaussian node, whose own prior has mean zero. */
    public static Optional<PriorMean> find(Elbo elbo, Node scores) {
        List<Term> linear = listLinearTerms(elbo, scores).stream()
                .filter(term -> term.site().name().equals(scores.name()))
                .toList();
        return linear.stream()
                .limit(1)
                .flatMap(term -> term.uses().stream())
                .filter(use -> use.node() >= 0 && use.node() != scores.id())
                .map(use -> elbo.node(use.node()))
                .filter(node -> node.family() instanceof GaussianFamily
                        && node.multiplicity() == 1
                        && listLinearTerms(elbo, node).equals(linear))
                .map(node -> new PriorMean(scores, node, linear))
                .filter(PriorMean::keepsFactorsApart)
                .findFirst();
    }

    /**
     * For each factor, the matrix Q such that refitting its coefficients adds r' Q r to the ELBO, if its scores become the combination r of all
     * the scores. The coefficients' covariance must be the optimal one.
     */
    public DenseArray computeRefitGains(VariationalPosterior approximation) {
        int k = scores.block().size();
        int rank = coefficients.shape().rank();
        int[] sizes = DenseArray.join(coefficients.sizes(Statistic.VALUE), new int[] {k});
        DenseArray messages = DenseArray.zeros(sizes);
        for (Term term : terms) {
            int own = term.positionOf(coefficients.id());
            int ofScores = term.positionOf(scores.id());
            int[] kept = DenseArray.join(term.labels(own), new int[] {FIRST_FACTOR});
            Operand allScores = Operand.of(
                    approximation.gaussian(scores.id()).mean(), new int[] {term.labels(ofScores)[0], FIRST_FACTOR});
            List<Operand> operands = Monomial.joined(
                    term.listOperands(use -> use != own && use != ofScores, approximation), List.of(allScores));
            Loops.add(
                    Operand.of(messages, kept),
                    Contraction.of(operands, Operand.maskOf(kept)).times(term.coefficient()),
                    Operand.ONE);
        }
        int plateRank = coefficients.plates().rank();
        int[] left = DenseArray.join(Matrices.indices(rank), new int[] {FIRST_FACTOR});
        int[] right = new int[rank + 1];
        Arrays.setAll(right, axis -> axis == rank ? SECOND_FACTOR : axis < plateRank ? axis : axis + rank - plateRank);
        int[] result = {coefficients.shape().dims().indexOf(getFactor()), FIRST_FACTOR, SECOND_FACTOR};
        Operand covariances = Operand.of(
                approximation.gaussian(coefficients.id()).covariance(), Matrices.indices(2 * rank - plateRank));
        DenseArray gains = DenseArray.zeros(k, k, k);
        Loops.add(
                Operand.of(gains, result),
                Contraction.of(
                                List.of(Operand.of(messages, left), covariances, Operand.of(messages, right)),
                                Operand.maskOf(result))
                        .times(0.5),
                Operand.ONE);
        return gains;
    }

    private Dim getFactor() {
        return scores.block().get(0);
    }

    private boolean keepsFactorsApart() {
        return coefficients.plates().contains(getFactor())
                && terms.stream()
                        .allMatch(term ->
                                term.listAxes(coefficients, getFactor()).equals(term.listAxes(scores, getFactor())));
    }

    private static List<Term> listLinearTerms(Elbo elbo, Node node) {
        return elbo.termsOf(node.id()).stream()
                .filter(term -> term.uses().get(term.positionOf(node.id())).is(Statistic.VALUE))
                .toList();
    }
}
