package parallax.inference.meanfield.internal.elbo;

import parallax.BadInputException;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.tensor.Dim;

/**
 * Applies one of {@link Trace#residualFractions}. Residuals have the scatter of fewer independent rows, so each row counts
 * {@code fraction} times, with its data and the means of its latents divided by the root of that.
 */
public record RestrictedRows(Dim row, double fraction) {
    /** The bound of the restricted likelihood, from one whose known atoms are not yet folded. */
    public Elbo apply(Elbo elbo) {
        boolean applies = elbo.nodes().stream().allMatch(node -> !node.shape().contains(row) || isGaussianRows(node))
                && elbo.terms().stream().allMatch(term -> countDegree(term, true) <= 2);
        if (!applies) {
            throw new BadInputException(
                    "removeDegreesOfFreedom along \"" + row.name()
                            + "\" needs complete Gaussian rows with Gaussian latents and one covariance. Give the coefficients a prior instead.");
        }
        Elbo repeated = elbo.repeating(row, fraction);
        return new Elbo(
                repeated.nodes(),
                repeated.terms().stream()
                        .map(term ->
                                term.with(term.monomial().times(Math.pow(fraction, -countDegree(term, false) / 2.0))))
                        .toList());
    }

    /** The variational factors of the rows as they were observed. */
    public VariationalPosterior restore(Elbo elbo, VariationalPosterior approximation) {
        VariationalPosterior restored = approximation;
        double scale = Math.sqrt(fraction);
        for (Node node : elbo.nodes()) {
            if (node.shape().contains(row)) {
                GaussianFactor latent = approximation.gaussian(node.id());
                restored = restored.with(node.id(), latent.movedTo(latent.mean().map(mean -> scale * mean)));
            }
        }
        return restored;
    }

    private boolean isGaussianRows(Node node) {
        return node.family() instanceof GaussianFamily && node.plates().contains(row);
    }

    /** The degree of a term in the data along the rows, and optionally in their latents. */
    private int countDegree(Term term, boolean includesLatents) {
        return term.uses().stream()
                .filter(use -> (includesLatents || use.node() < 0)
                        && use.axes().stream().anyMatch(axis -> axis.dim().equals(row)))
                .mapToInt(use -> use.is(Statistic.SQUARE) ? 2 : 1)
                .sum();
    }
}
