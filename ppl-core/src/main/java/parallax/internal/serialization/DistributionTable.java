package parallax.internal.serialization;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Autoregression;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.BetaBinomial;
import parallax.distribution.Binomial;
import parallax.distribution.Categorical;
import parallax.distribution.Cauchy;
import parallax.distribution.Censored;
import parallax.distribution.ChiSquared;
import parallax.distribution.Dirichlet;
import parallax.distribution.Distribution;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.GaussianStateSpace;
import parallax.distribution.Geometric;
import parallax.distribution.Gumbel;
import parallax.distribution.HalfCauchy;
import parallax.distribution.HalfNormal;
import parallax.distribution.HalfStudentT;
import parallax.distribution.Integers;
import parallax.distribution.Interval;
import parallax.distribution.InverseGamma;
import parallax.distribution.Laplace;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LogNormal;
import parallax.distribution.Logistic;
import parallax.distribution.LowRankNormal;
import parallax.distribution.MarkovChain;
import parallax.distribution.Mixture;
import parallax.distribution.Multinomial;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.MultivariateStudentT;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.OrderedLogistic;
import parallax.distribution.Parameter;
import parallax.distribution.Pareto;
import parallax.distribution.PointEstimate;
import parallax.distribution.Poisson;
import parallax.distribution.StudentT;
import parallax.distribution.Support;
import parallax.distribution.Transformed;
import parallax.distribution.Truncated;
import parallax.distribution.Uniform;
import parallax.distribution.Univariate;
import parallax.distribution.Weibull;
import parallax.distribution.Wishart;
import parallax.distribution.ZeroInflated;
import parallax.distribution.internal.Composite;
import parallax.distribution.internal.series.MissingCells;
import parallax.distribution.internal.series.Sequential;
import parallax.graph.Expr;
import parallax.tensor.Shape;

/**
 * The closed table of built-in distributions and supports. Its case labels are the file format: add to them, and never change
 * or remove one. A plain distribution's label is its name with those of its parameters, which tell its factories apart.
 */
final class DistributionTable {
    private DistributionTable() {}

    /** Returns the term of a distribution whose values span {@code shape}. One that is not built in is saved as graphs. */
    static Term describe(Distribution distribution, Shape shape) {
        if (distribution instanceof SavedDistribution saved) {
            return saved.term();
        }
        Term composite = describeComposite(distribution, shape);
        if (composite != null) {
            return composite;
        }
        if (distribution.getClass().getPackageName().equals(Distribution.class.getPackageName())) {
            Term plain = describePlain(distribution);
            if (create(plain) != null) {
                return plain;
            }
        }
        return SavedDistribution.describe(distribution, shape);
    }

    private static Term describePlain(Distribution distribution) {
        StringJoiner label = new StringJoiner(", ", distribution.name() + "(", ")");
        List<Object> arguments = new ArrayList<>();
        for (Parameter parameter : distribution.parameters()) {
            label.add(parameter.name());
            arguments.add(parameter.value());
        }
        if (!distribution.eventShape().isScalar()) {
            arguments.add(distribution.eventShape().get(0));
        }
        if (distribution instanceof Categorical categorical) {
            arguments.add(categorical.category());
        } else if (distribution instanceof LowRankNormal normal) {
            arguments.add(normal.rank());
        } else if (distribution instanceof OrderedLogistic) {
            arguments.add(distribution.parameters().get(1).domain().eventShape().get(0));
        }
        return new Term(label.toString(), arguments);
    }

    private static @Nullable Term describeComposite(Distribution distribution, Shape shape) {
        if (distribution instanceof Flat) {
            return Term.of("Flat", describe(distribution.support()));
        } else if (distribution instanceof PointEstimate d) {
            return Term.of("PointEstimate", describe(d.support()), d.initialValue());
        } else if (distribution instanceof Truncated d) {
            return Term.of("Truncated", describe(d.base(), shape), d.lower(), d.upper());
        } else if (distribution instanceof Censored d) {
            return Term.of("Censored", describe(d.base(), shape), d.lower(), d.upper());
        } else if (distribution instanceof ZeroInflated d) {
            Parameter zero = d.parameters().get(0);
            return Term.of("ZeroInflated(" + zero.name() + ")", zero.value(), describe(d.base(), shape));
        } else if (distribution instanceof Mixture d) {
            return Term.of("Mixture", describe(d.mixing(), shape), describe(d.components(), shape));
        } else if (distribution instanceof Transformed d) {
            return Term.of(
                    "Transformed",
                    describe(d.base(), shape),
                    Template.capture(d.eventShape(), d::forward),
                    Template.capture(d.eventShape(), d::inverse),
                    describe(d.support()));
        } else if (distribution instanceof MarkovChain d) {
            return Term.of("MarkovChain", describePlain(d.initial()), describePlain(d.transition()), d.time());
        } else if (distribution instanceof GaussianStateSpace d) {
            return Term.of(
                    "GaussianStateSpace",
                    describePlain(d.initial()),
                    d.transition(),
                    describePlain(d.innovation()),
                    d.time());
        } else if (distribution instanceof MissingCells d) {
            return Term.of("MissingCells", describe(d.step(), d.data().shape()), d.data(), d.value(), d.completed());
        } else if (distribution instanceof Composite composite) {
            List<Object> arguments = new ArrayList<>(composite.components());
            arguments.replaceAll(part -> part instanceof Distribution base
                    ? describe(base, shape)
                    : part instanceof Support support ? describe(support) : part);
            return new Term(distribution.getClass().getSimpleName(), arguments);
        }
        return null;
    }

    /** Returns the term of a support. One that has no public factory is saved as graphs. */
    static Term describe(Support support) {
        if (support instanceof SavedSupport saved) {
            return saved.term();
        } else if (support instanceof Interval interval) {
            return Term.of(
                    "interval",
                    Objects.requireNonNullElse(interval.lower(), Expr.of(Double.NEGATIVE_INFINITY)),
                    Objects.requireNonNullElse(interval.upper(), Expr.of(Double.POSITIVE_INFINITY)),
                    interval.closed());
        } else if (support instanceof Integers integers) {
            Term term = Term.of("integers", integers.smallest());
            return integers.largest() == null ? term : term.with(List.of(integers.largest()));
        } else if (!support.eventShape().isScalar()) {
            for (String kind : List.of(
                    "ordered",
                    "positiveOrdered",
                    "simplex",
                    "choleskyCorrelation",
                    "choleskyCovariance",
                    "positiveDefinite")) {
                Term term = Term.of(kind, support.eventShape().get(0));
                if (support.equals(create(term))) {
                    return term;
                }
            }
        }
        return SavedSupport.describe(support);
    }

    /** Returns the distribution or support of a term; null if its kind is not in this table. */
    static @Nullable Object create(Term t) {
        return switch (t.kind()) {
            case "Autoregression(memory, shock sd)" -> Autoregression.memoryShockSd(t.expr(0), t.expr(1), t.dim(2));
            case "Autoregression(step sd)" -> Autoregression.walk(t.expr(0), t.dim(1));
            case "Bernoulli(probability)" -> Bernoulli.probability(t.expr(0));
            case "Bernoulli(logit)" -> Bernoulli.logit(t.expr(0));
            case "Bernoulli(probit)" -> Bernoulli.probit(t.expr(0));
            case "Beta(shape a, shape b)" -> Beta.shapes(t.expr(0), t.expr(1));
            case "Beta(mean, concentration)" -> Beta.meanConcentration(t.expr(0), t.expr(1));
            case "BetaBinomial(number of trials, shape a, shape b)" ->
                BetaBinomial.trialsShapes(t.expr(0), t.expr(1), t.expr(2));
            case "BetaBinomial(number of trials, mean, concentration)" ->
                BetaBinomial.trialsBeta(t.expr(0), Beta.meanConcentration(t.expr(1), t.expr(2)));
            case "Binomial(number of trials, probability)" -> Binomial.trialsProbability(t.expr(0), t.expr(1));
            case "Binomial(number of trials, logit)" -> Binomial.trialsLogit(t.expr(0), t.expr(1));
            case "Categorical(probabilities)" -> Categorical.probabilities(t.expr(0), t.dim(1));
            case "Categorical(logits)" -> Categorical.logits(restoreLogits(t.expr(0)), t.dim(1));
            case "Cauchy(location, scale)" -> Cauchy.locationScale(t.expr(0), t.expr(1));
            case "ChiSquared(df)" -> ChiSquared.df(t.expr(0));
            case "Dirichlet(concentration)" -> Dirichlet.concentration(t.expr(0), t.dim(1));
            case "Exponential(rate)" -> Exponential.rate(t.expr(0));
            case "Gamma(shape, rate)" -> Gamma.shapeRate(t.expr(0), t.expr(1));
            case "Geometric(probability)" -> Geometric.probability(t.expr(0));
            case "Geometric(logit)" -> Geometric.logit(t.expr(0));
            case "Gumbel(location, scale)" -> Gumbel.locationScale(t.expr(0), t.expr(1));
            case "HalfCauchy(scale)" -> HalfCauchy.scale(t.expr(0));
            case "HalfNormal(scale)" -> HalfNormal.scale(t.expr(0));
            case "HalfStudentT(df, scale)" -> HalfStudentT.dfScale(t.expr(0), t.expr(1));
            case "InverseGamma(shape, scale)" -> InverseGamma.shapeScale(t.expr(0), t.expr(1));
            case "Laplace(location, scale)" -> Laplace.locationScale(t.expr(0), t.expr(1));
            case "LkjCholesky(concentration)" -> LkjCholesky.concentration(t.expr(0), t.dim(1));
            case "Logistic(location, scale)" -> Logistic.locationScale(t.expr(0), t.expr(1));
            case "LogNormal(log mean, log sd)" -> LogNormal.logMeanSd(t.expr(0), t.expr(1));
            case "LowRankNormal(mean, factor, variance)" ->
                LowRankNormal.meanFactorVariances(t.expr(0), t.expr(1), t.expr(2), t.dim(3), t.dim(4));
            case "Multinomial(number of trials, probabilities)" ->
                Multinomial.trialsProbabilities(t.expr(0), t.expr(1), t.dim(2));
            case "Multinomial(number of trials, logits)" ->
                Multinomial.trialsLogits(t.expr(0), restoreLogits(t.expr(1)), t.dim(2));
            case "MultivariateNormal(mean, covariance)" ->
                MultivariateNormal.meanCovariance(t.expr(0), t.expr(1), t.dim(2));
            case "MultivariateNormal(mean, precision)" ->
                MultivariateNormal.meanPrecision(t.expr(0), t.expr(1), t.dim(2));
            case "MultivariateNormal(mean, Cholesky factor)" ->
                MultivariateNormal.meanCholesky(t.expr(0), t.expr(1), t.dim(2));
            case "MultivariateStudentT(df, location, scale matrix)" ->
                MultivariateStudentT.dfLocationScale(t.expr(0), t.expr(1), t.expr(2), t.dim(3));
            case "MultivariateStudentT(df, location, Cholesky factor)" ->
                MultivariateStudentT.dfLocationCholesky(t.expr(0), t.expr(1), t.expr(2), t.dim(3));
            case "NegativeBinomial(mean, shape)" -> NegativeBinomial.meanShape(t.expr(0), t.expr(1));
            case "NegativeBinomial(log mean, shape)" -> NegativeBinomial.logMeanShape(t.expr(0), t.expr(1));
            case "NegativeBinomial(number of successes, probability)" ->
                NegativeBinomial.successesProbability(t.expr(0), t.expr(1));
            case "NegativeBinomial(number of successes, logit)" ->
                NegativeBinomial.successesLogit(t.expr(0), t.expr(1));
            case "Normal(mean, sd)" -> Normal.meanSd(t.expr(0), t.expr(1));
            case "Normal(mean, variance)" -> Normal.meanVariance(t.expr(0), t.expr(1));
            case "Normal(mean, precision)" -> Normal.meanPrecision(t.expr(0), t.expr(1));
            case "OrderedLogistic(location, cutpoints)" ->
                OrderedLogistic.locationCutpoints(t.expr(0), t.expr(1), t.dim(2));
            case "Pareto(minimum, shape)" -> Pareto.minimumShape(t.expr(0), t.expr(1));
            case "Poisson(rate)" -> Poisson.rate(t.expr(0));
            case "Poisson(log rate)" -> Poisson.logRate(t.expr(0));
            case "StudentT(df, location, scale)" -> StudentT.dfLocationScale(t.expr(0), t.expr(1), t.expr(2));
            case "Uniform(lower bound, upper bound)" -> Uniform.between(t.expr(0), t.expr(1));
            case "Weibull(shape, scale)" -> Weibull.shapeScale(t.expr(0), t.expr(1));
            case "Wishart(df, scale)" -> Wishart.dfScale(t.expr(0), t.expr(1), t.dim(2));

            case "Flat" -> Flat.on(t.get(0, Support.class));
            case "PointEstimate" -> new PointEstimate(t.get(0, Support.Continuous.class), t.expr(1));
            case "Truncated" -> Truncated.between(t.get(0, Univariate.class), t.expr(1), t.expr(2));
            case "Censored" -> Censored.between(t.get(0, Univariate.class), t.expr(1), t.expr(2));
            case "Flagged" ->
                t.flag(2)
                        ? Censored.leftWhere(t.get(0, Univariate.class), t.expr(1))
                        : Censored.rightWhere(t.get(0, Univariate.class), t.expr(1));
            case "ZeroInflated(probability of an extra zero)" ->
                ZeroInflated.probability(t.expr(0), t.get(1, Distribution.class));
            case "ZeroInflated(logit of an extra zero)" -> ZeroInflated.logit(t.expr(0), t.get(1, Distribution.class));
            case "Restricted" -> t.get(0, Distribution.class).restrictedTo(t.get(1, Support.class));
            case "MarkovChain" -> MarkovChain.of(t.get(0, Categorical.class), t.get(1, Categorical.class), t.dim(2));
            case "GaussianStateSpace" ->
                GaussianStateSpace.of(
                        t.get(0, MultivariateNormal.class), t.expr(1), t.get(2, MultivariateNormal.class), t.dim(3));
            case "Sequential" -> new Sequential(t.get(0, Distribution.class), t.expr(1), t.shape(2));
            case "MissingCells" -> new MissingCells(t.get(0, Distribution.class), t.expr(1), t.expr(2), t.expr(3));
            case "Stacked" -> t.getFrom(0, Distribution.class);
            case "Mixture" ->
                t.get(1, Object.class) instanceof Distribution components
                        ? Mixture.of(t.get(0, Categorical.class), components)
                        : Mixture.of(t.get(0, Categorical.class), t.getList(1, Distribution.class));
            case "Transformed" ->
                Transformed.of(
                        t.get(0, Distribution.class),
                        t.get(1, Template.class)::apply,
                        t.get(2, Template.class)::apply,
                        t.get(3, Support.Continuous.class));
            case SavedDistribution.KIND -> new SavedDistribution(t);
            case SavedDistribution.UNIVARIATE_KIND -> new SavedDistribution.WithTails(t);

            case "interval" -> new Interval(t.expr(0), t.expr(1), t.flag(2));
            case "integers" -> new Integers(t.expr(0), t.arguments().size() > 1 ? t.expr(1) : null);
            case "ordered" -> Support.ordered(t.dim(0));
            case "positiveOrdered" -> Support.positiveOrdered(t.dim(0));
            case "simplex" -> Support.simplex(t.dim(0));
            case "choleskyCorrelation" -> Support.choleskyCorrelation(t.dim(0));
            case "choleskyCovariance" -> Support.choleskyCovariance(t.dim(0));
            case "positiveDefinite" -> Support.positiveDefinite(t.dim(0));
            case SavedSupport.KIND -> new SavedSupport(t);
            case SavedSupport.CONTINUOUS_KIND -> new SavedSupport.WithTransform(t);
            default -> null;
        };
    }

    /** {@link Categorical#logits} reports a known logit of minus infinity as the lowest finite number. */
    private static Expr restoreLogits(Expr logits) {
        return logits.isConstant()
                ? Expr.of(logits.value().map(logit -> logit == -Double.MAX_VALUE ? Double.NEGATIVE_INFINITY : logit))
                : logits;
    }
}
