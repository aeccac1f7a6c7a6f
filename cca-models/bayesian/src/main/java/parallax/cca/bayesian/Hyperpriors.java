package parallax.cca.bayesian;

import parallax.distribution.Gamma;

/**
 * The priors of a model with automatic relevance determination (ARD).
 *
 * @param relevance that of the precision of a factor's loadings
 * @param noise that of a noise precision
 */
public record Hyperpriors(Gamma relevance, Gamma noise) {
    /** Returns the priors whose shapes and rates all have this value. The smaller it is, the less they say. */
    public static Hyperpriors vague(double shapeAndRate) {
        Gamma prior = Gamma.shapeRate(shapeAndRate, shapeAndRate);
        return new Hyperpriors(prior, prior);
    }
}
