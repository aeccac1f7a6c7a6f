package parallax.inference.internal.conjugacy;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import parallax.distribution.Distribution;
import parallax.distribution.Mixture;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.LogisticBound;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Expands the log density that a site's distribution states into a polynomial in the statistics of the nodes. */
final class SiteTerms {
    /** Creates the auxiliary nodes that a density needs. */
    @FunctionalInterface
    interface AuxiliaryNodes {
        Polynomial add(String name, Family family, Shape plates, Shape block);
    }

    private final Site.Random site;
    private final Expansion expansion;
    private final AuxiliaryNodes auxiliaryNodes;
    private final UnaryOperator<Expr> rewrite;
    private final Expr present;
    private final Shape batch;

    /** The quadratic parts of the logistic bounds, whose nodes include the site's mask and scale. */
    private Polynomial bounds = Polynomial.ZERO;

    SiteTerms(
            Site.Random site,
            Function<Expr, Expansion> createExpansion,
            AuxiliaryNodes auxiliaryNodes,
            UnaryOperator<Expr> rewrite) {
        this.rewrite = rewrite;
        this.site = site;
        this.auxiliaryNodes = auxiliaryNodes;
        present = site instanceof Site.Observed observed ? findPresentEvents(observed) : Expr.of(1);
        expansion = createExpansion.apply(present);
        batch = site.shape().without(site.distribution().eventShape());
    }

    private static Expr findPresentEvents(Site.Observed site) {
        Expr present = site.present();
        if (!present.isConstant()) {
            throw new NotConjugateException("its mask depends on an unknown");
        }
        for (Dim dim : present.shape().sharedWith(site.distribution().eventShape())) {
            if (!present.equalTo(present.at(dim, 0)).isAll(1)) {
                throw new NotConjugateException("some of its vectors are only partly missing");
            }
            present = present.at(dim, 0);
        }
        return present;
    }

    /** The site's whole log density. That of a latent is against the base measure of its family. */
    Polynomial expand() {
        Polynomial density = site.distribution() instanceof Mixture mixture
                ? expandMixture(mixture)
                : expandDensity(site.distribution()).times(expansion.value(site.scale()));
        if (site instanceof Site.Latent && !expansion.isFixed(site.value())) {
            density = density.cancel(expansion.getLogBaseMeasure(site.value()));
        }
        return expansion.sum(density.plus(bounds), batch);
    }

    /** The entropy of the hidden choice counts once, so its probability must too. A missing row keeps its prior. */
    private Polynomial expandMixture(Mixture mixture) {
        if (!site.scale().isAll(1) || mixture.components() instanceof Mixture) {
            throw new NotConjugateException("its mixture is scaled, or lies within another");
        }
        Shape component = Shape.of(mixture.mixing().category());
        Polynomial indicator =
                auxiliaryNodes.add("the components of " + site.name(), new CategoricalFamily(), batch, component);
        return expandDensity(mixture.components())
                .plus(expansion.log(mixture.mixing().probabilities()))
                .times(indicator)
                .sum(component);
    }

    private Polynomial expandDensity(Distribution distribution) {
        Support support = distribution.support();
        Expr value = site.value().isConstant() ? fillMissingCells(support.anyMember()) : site.value();
        // Known values would be folded into the branches for extreme values before those could be removed.
        Expr x = value.isConstant() ? Expr.variable("data", value.shape()) : value;
        if (!Graphs.variables(List.of(x)).containsAll(Graphs.variables(List.of(support.contains(x))))) {
            throw new NotConjugateException("the support of its " + distribution.name() + " depends on an unknown");
        }
        Expr logDensity = LogJoint.createLogDensity(distribution, x);
        if (value.isConstant()) {
            logDensity = expansion.substituteData(logDensity, x, value);
            if (site.distribution() instanceof Mixture
                    && distribution.eventShape().isScalar()) {
                // A value need only lie in the support of one component.
                logDensity = LogProbabilities.restrict(logDensity, support.contains(value));
            }
        }
        return expansion
                .getKnownValues()
                .mask(expandWeighted(rewrite.apply(logDensity), Expr.of(1)).plus(expandGuards(distribution)));
    }

    /** Minus infinity where point estimates make a parameter invalid. A conjugate latent cannot. */
    private Polynomial expandGuards(Distribution distribution) {
        Polynomial guards = Polynomial.ZERO;
        for (Parameter parameter : distribution.parameters()) {
            if (!parameter.value().isConstant()
                    && expansion.isFixed(parameter.value())
                    && parameter.domain().eventShape().rank() < 2) {
                Expr penalty = Functions.REQUIRE.apply(parameter.domain().contains(parameter.value()));
                Expr inUse = penalty.onlyWhere(present.sum(present.shape().without(penalty.shape())));
                guards = guards.plus(expansion.value(inUse.sum(inUse.shape().sharedWith(distribution.eventShape()))));
            }
        }
        return guards;
    }

    /** Data that has the placeholder in its missing cells already is not copied. */
    private Expr fillMissingCells(Expr placeholder) {
        return present.isAll(1)
                        || (placeholder.isAll(0) && expansion.getKnownValues().isZeroWhereMissing(site.value()))
                ? site.value()
                : Expr.where(present, site.value(), placeholder);
    }

    /** Descends through the sums of a log density with the known {@code weight} of each summand, which a logistic bound needs. */
    private Polynomial expandWeighted(Expr x, Expr weight) {
        if (x.isConstant()) {
            return expansion.valueOfLog(x.onlyWhere(weight).times(weight));
        } else if (x.is(Functions.ADD) || x.is(Functions.SUBTRACT) || x.is(Functions.RESTRICT)) {
            return expandWeighted(x.arg(0), weight)
                    .plus(expandWeighted(x.arg(1), x.is(Functions.SUBTRACT) ? weight.negate() : weight));
        } else if (x.is(Functions.MASK) && x.arg(1).isConstant()) {
            return expandWeighted(x.arg(0), weight.onlyWhere(x.arg(1)));
        } else if (x.is(Functions.MULTIPLY) && x.args().stream().anyMatch(Expr::isConstant)) {
            int known = x.arg(0).isConstant() ? 0 : 1;
            return expandWeighted(x.arg(1 - known), weight.times(x.arg(known)));
        } else if (x.is(Functions.SOFTPLUS)
                && !expansion.isFixed(x)
                && !Graphs.variables(List.of(x)).equals(Set.of(site.value()))) {
            return boundSoftplus(x.arg(0), weight.onlyWhere(present));
        }
        return expansion.value(x).times(expansion.value(weight));
    }

    /** softplus(f) is f / 2 + log(2 cosh(f / 2)), and a {@link LogisticBound} replaces the second summand. */
    private Polynomial boundSoftplus(Expr logit, Expr weight) {
        if (site.distribution() instanceof Mixture
                || !site.scale().isConstant()
                || !weight.atMost(0).isAll(1)) {
            throw new NotConjugateException(
                    "its logistic likelihood lies in a mixture, or has an unknown scale or a negative count");
        }
        Tensor counts = weight.negate().times(site.scale()).value().arranged(batch);
        Polynomial curvature = auxiliaryNodes.add(
                "the bound on " + site.name(),
                new LogisticBound(DenseArray.known(DenseArray.sizesOf(batch), counts.sharedCells())),
                batch,
                Shape.SCALAR);
        bounds = bounds.plus(expansion.power(logit, 2).times(curvature).times(-0.5));
        return expandWeighted(logit, weight.times(0.5));
    }
}
