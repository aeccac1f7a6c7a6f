package parallax.inference.meanfield.internal.elbo;

import java.util.List;
import parallax.distribution.Integers;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.model.Site;

/**
 * Intercepts of counts, which are log rates. Where one has almost no counts, its variance v is large and multiplies the rates by
 * exp(v / 2). Full natural-gradient steps then oscillate, and that one cell would shorten the steps of the whole model.
 */
public final class CountIntercepts {
    private CountIntercepts() {}

    /** Whether each cell of the node is added as it is to predictors of counts, and meets no other surrogate. */
    public static boolean isIntercept(Node node, Elbo elbo) {
        if (!(node.family() instanceof GaussianFamily && node.block().isScalar())) {
            return false;
        }
        List<Term> squares = listSquareTerms(node, elbo);
        return !squares.isEmpty()
                && squares.stream()
                        .allMatch(term -> term.site() instanceof Site.Observed site
                                && site.distribution().support() instanceof Integers
                                && term.coefficient() == -0.5
                                && term.uses().stream()
                                                .filter(use -> use.node() >= 0)
                                                .count()
                                        == 2
                                && term.uses().stream()
                                        .allMatch(use -> !(use.atom() instanceof Atom.Known known) || known.selects()));
    }

    /** The terms in which a surrogate's curvature multiplies the node's square. */
    private static List<Term> listSquareTerms(Node node, Elbo elbo) {
        return elbo.termsOf(node.id()).stream()
                .filter(term -> elbo.isSurrogate(term)
                        && term.uses().get(term.positionOf(node.id())).is(Statistic.SQUARE))
                .toList();
    }

    /**
     * The messages that lead part of the way from {@code before} to {@code target}. Each cell takes the share 1 / (1 + v / 2) of
     * {@code stepSize}, which cancels the oscillation. A change of a mean by x, where x exceeds 1, shrinks to 1 + log x.
     */
    static Family.Messages damp(GaussianFactor before, Family.Messages target, double stepSize) {
        int[] sizes = before.node().sizes(Statistic.VALUE);
        double[] means = before.mean().cells;
        double[] variances = before.computeVariances().broadcast(sizes).cells;
        DenseArray linear = target.to(Statistic.VALUE);
        DenseArray quadratic = target.to(Statistic.SQUARE).broadcast(sizes);
        for (int cell = 0; cell < means.length; cell++) {
            double variance = variances[cell];
            double share = variance > 0 ? stepSize / (1 + variance / 2) : 1;
            double targetPrecision = -2 * quadratic.cells[cell];
            double precision = share * targetPrecision + (variance > 0 ? (1 - share) / variance : 0);
            double step = share * (linear.cells[cell] - targetPrecision * means[cell]) / precision;
            double limited = Math.abs(step) > 1 ? Math.copySign(1 + Math.log(Math.abs(step)), step) : step;
            linear.cells[cell] = precision * (means[cell] + limited);
            quadratic.cells[cell] = -precision / 2;
        }
        return statistic -> (statistic == Statistic.VALUE ? linear : quadratic).map(cell -> cell);
    }
}
