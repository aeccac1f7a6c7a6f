package parallax.cca.bayesian.submodel;

import parallax.graph.Expr;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** The prior of the scores, which all views share. */
@FunctionalInterface
public interface ScorePrior {
    /** Standard normal scores. With sample groups each factor has a variance in each, and with coordinates its mean is a Gaussian process along them. */
    ScorePrior NORMAL = NormalScores::sample;

    /** Half-normal scores. With sample groups each factor has a scale in each. */
    ScorePrior NON_NEGATIVE = NormalScores::sampleHalf;

    /** Declares the scores of the rows of {@code view}, and returns them over rows and factors. */
    Expr sample(ModelBuilder m, ModelView view, Dim factor);
}
