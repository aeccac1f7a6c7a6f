package parallax.cca.bayesian.submodel;

import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** The prior of a view's loadings. Each has a precision for each factor, by which a factor can vanish from the view. */
public enum LoadingPrior {
    /** Normal, with that precision. */
    NORMAL,
    /** Exactly zero, or normal with that precision. The share of the loadings that are not zero is learnt for each factor. */
    SPIKE_AND_SLAB,
    /** Normal, with an sd that a half-Cauchy scale multiplies for each loading (Carvalho, Polson and Scott 2010). */
    HORSESHOE;

    /** Declares the loadings, and returns them over features and factors. {@code relevance} is the prior of the precisions. */
    public Expr sample(ModelBuilder m, ModelView view, Dim factor, Gamma relevance) {
        Dim feature = view.feature();
        Expr alpha = m.sample(view.site("alpha"), relevance, factor);
        return switch (this) {
            case NORMAL -> m.sample(view.site("W"), Normal.meanPrecision(0, alpha), feature, factor);
            case SPIKE_AND_SLAB -> {
                Expr theta = m.sample(view.site("theta"), Beta.shapes(1, 1), factor);
                Expr included = m.sample(view.site("included"), Bernoulli.probability(theta), feature, factor);
                Expr slab = m.sample(view.site("slab"), Normal.meanPrecision(0, alpha), feature, factor);
                yield m.deterministic(view.site("W"), included.times(slab));
            }
            case HORSESHOE -> {
                // A Gamma precision with a Gamma rate, both of shape 1/2, has a half-Cauchy sd.
                Expr rate = m.sample(view.site("local_rate"), Gamma.shapeRate(0.5, 1), feature, factor);
                Expr local = m.sample(view.site("local"), Gamma.shapeRate(0.5, rate), feature, factor);
                yield m.sample(view.site("W"), Normal.meanPrecision(0, alpha.times(local)), feature, factor);
            }
        };
    }
}
