package parallax.inference.svi;

import java.util.List;
import java.util.function.Predicate;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.model.Site;
import parallax.model.Subsample;
import parallax.rewrite.Explanation;
import parallax.tensor.Dim;

/** Makes sure that each subsample of a model takes effect in its rewritten density. */
final class SubsampleCheck {
    private SubsampleCheck() {}

    /**
     * Returns the explanation with a decision for each subsample that leaves some data whole.
     *
     * @throws BadInputException if a subsample would leave all of it whole
     */
    static Explanation check(FactorGraph joint, Explanation explanation) {
        Explanation checked = explanation;
        for (Subsample subsample : joint.trace().subsamples()) {
            Dim dim = subsample.dim();
            Predicate<FactorGraph.Term> isBatched =
                    term -> term.logDensity().shape().contains(dim);
            List<FactorGraph.Term> data = joint.terms().stream()
                    .filter(term -> term.sites().stream()
                            .anyMatch(site -> !(site instanceof Site.Latent)
                                    && site.shape().contains(dim)))
                    .toList();
            List<Site> whole = data.stream()
                    .filter(isBatched.negate())
                    .flatMap(term -> term.sites().stream())
                    .toList();
            if (subsample.size() == dim.size()) {
                continue;
            }
            if ((data.isEmpty() ? joint.terms() : data).stream().noneMatch(isBatched)) {
                throw new BadInputException("Dimension \"" + dim.name() + "\" is subsampled, but the density"
                        + (whole.isEmpty() ? "" : " of " + FactorGraph.quoteNames(whole))
                        + " is not a sum over its positions, so no batch can estimate it. A change point, a Markov chain"
                        + " or a vector along it ties them together. Fit the model without `subsample`.");
            } else if (!whole.isEmpty()) {
                checked = checked.withDecision(
                        "subsample",
                        "every step evaluates all of " + FactorGraph.quoteNames(whole)
                                + ", whose density is not a sum along \"" + dim.name() + "\"");
            }
        }
        return checked;
    }
}
