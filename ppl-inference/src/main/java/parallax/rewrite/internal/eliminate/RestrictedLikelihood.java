package parallax.rewrite.internal.eliminate;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.GaussianNoise;
import parallax.rewrite.internal.analysis.GaussianRows;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.compress.Compress;
import parallax.tensor.Dim;

/**
 * Applies {@link Trace#residualFractions}. The residuals of a regression have the scatter of fewer independent rows, so the
 * distances of a collapsed likelihood stay and only the count of its normalising constants falls.
 */
public record RestrictedLikelihood(FactorGraph joint) {
    /** Replaces the affected terms, in the joint and in {@code collapsed}. */
    public void apply(Map<FactorGraph.Term, List<GaussianRows>> collapsed) {
        joint.trace().residualFractions().forEach((row, fraction) -> {
            for (FactorGraph.Term term : joint.terms()) {
                if (term.sites().stream().anyMatch(site -> site.shape().contains(row))) {
                    GaussianRows rows = requireGaussianRows(term, collapsed.remove(term), row);
                    GaussianRows restricted =
                            new GaussianRows(row, fraction * rows.count(), rows.basis(), rows.parts());
                    collapsed.put(joint.replace(List.of(term), restricted.logDensity()), List.of(restricted));
                }
            }
        });
    }

    private static GaussianRows requireGaussianRows(
            FactorGraph.Term term, @Nullable List<GaussianRows> collapsed, Dim row) {
        List<GaussianRows> groups = collapsed == null ? getRowsAsWritten(term, row) : collapsed;
        if (groups.size() != 1
                || !groups.get(0).row().equals(row)
                || !groups.get(0).sharesCovariance()) {
            throw new BadInputException("removeDegreesOfFreedom along \"" + row.name()
                    + "\" needs complete, unscaled Gaussian rows with one"
                    + " covariance, whose latents the collapse rewrite integrates out, but " + term
                    + " is not of that form. Give the coefficients a prior instead.");
        }
        return groups.get(0);
    }

    private static List<GaussianRows> getRowsAsWritten(FactorGraph.Term term, Dim row) {
        if (term.sites().size() == 1 && term.sites().get(0) instanceof Site.Observed site) {
            try {
                Expr mean = GaussianNoise.meanOf(site.distribution())
                        .orElseThrow(() -> new RewriteNotApplicableException("it is not Gaussian"));
                return Compress.rowsOf(site, mean, row, List.of());
            } catch (RewriteNotApplicableException notApplicable) {
                return List.of();
            }
        }
        return List.of();
    }
}
