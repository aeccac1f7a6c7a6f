package parallax.inference.internal.conjugacy;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Categorical;
import parallax.distribution.Distribution;
import parallax.distribution.Integers;
import parallax.distribution.Interval;
import parallax.distribution.Mixture;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.BetaFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.DirichletFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.GammaShapeFamily;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.PoissonFamily;
import parallax.inference.internal.family.WishartFamily;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Shape;

/** Chooses the variational family of each latent site of a trace. */
final class FamilySelector {
    /** The variables under a log gamma function, as the shape of a Gamma distribution is. */
    private final Set<Expr> shapes;

    FamilySelector(Trace trace) {
        shapes = Graphs.variables(Graphs.inOrder(trace.sites(Site.Random.class).stream()
                        .map(site -> LogJoint.createLogDensity(site.distribution(), Expr.variable("x", site.shape())))
                        .toList())
                .stream()
                .filter(Expansion::isLogGamma)
                .toList());
    }

    /** The family with the prior's support. The expansion then proves, or refuses, that every density is linear in its statistics. */
    Family selectFamily(Distribution prior, Expr variable) {
        Support support = prior.support();
        Shape event = prior.eventShape();
        if (prior instanceof Mixture mixture) {
            return selectFamily(mixture.components(), variable);
        } else if (prior instanceof Categorical) {
            return new CategoricalFamily();
        } else if (support.equals(Support.real())) {
            return new GaussianFamily();
        } else if (!event.isScalar()) {
            if (support.equals(Support.simplex(event.get(0)))) {
                return new DirichletFamily();
            } else if (support.equals(Support.positiveDefinite(event.get(0)))) {
                return new WishartFamily();
            }
        } else if (support instanceof Interval interval && isAll(interval.lower(), 0)) {
            if (interval.upper() == null) {
                return shapes.contains(variable) ? new GammaShapeFamily() : new GammaFamily();
            } else if (isAll(interval.upper(), 1)) {
                return new BetaFamily();
            }
        } else if (support instanceof Integers integers && isAll(integers.smallest(), 0)) {
            if (integers.largest() == null) {
                return new PoissonFamily();
            } else if (isAll(integers.largest(), 1)) {
                return new BernoulliFamily();
            }
        }
        throw new NotConjugateException(describeNonConjugatePrior(prior));
    }

    private static boolean isAll(@Nullable Expr bound, double value) {
        return bound != null && bound.isAll(value);
    }

    static String describeNonConjugatePrior(Distribution prior) {
        return "a " + prior.name() + " prior is conjugate to nothing. A precision or a rate takes a Gamma"
                + " prior, a probability a Beta prior, and a mean or a weight a Normal prior";
    }
}
