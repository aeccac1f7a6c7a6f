package parallax.distribution;

import static org.apache.commons.math3.special.Gamma.logGamma;

import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.BetaDistribution;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.apache.commons.math3.distribution.CauchyDistribution;
import org.apache.commons.math3.distribution.ChiSquaredDistribution;
import org.apache.commons.math3.distribution.ExponentialDistribution;
import org.apache.commons.math3.distribution.GammaDistribution;
import org.apache.commons.math3.distribution.GeometricDistribution;
import org.apache.commons.math3.distribution.GumbelDistribution;
import org.apache.commons.math3.distribution.LaplaceDistribution;
import org.apache.commons.math3.distribution.LogNormalDistribution;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.ParetoDistribution;
import org.apache.commons.math3.distribution.PascalDistribution;
import org.apache.commons.math3.distribution.PoissonDistribution;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.distribution.UniformRealDistribution;
import org.apache.commons.math3.distribution.WeibullDistribution;
import parallax.graph.Expr;
import parallax.tensor.Dim;

/** Enrols each distribution of numbers in the tests. The rest are in {@link VectorTable} and {@link CombinatorTable}. */
final class Table {
    static final Dim TWO = Dim.of("two", 2);
    private static final Dim THREE = Dim.of("three", 3);
    static final double FAR = 1e9;

    private Table() {}

    static Stream<DistributionCase> all() {
        return Stream.of(continuous(), discrete(), CombinatorTable.cases(), VectorTable.cases())
                .flatMap(List::stream);
    }

    static Stream<DistributionCase> withTails() {
        return all().filter(row -> row.known() instanceof Univariate);
    }

    static DistributionCase named(String name) {
        return all().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
    }

    private static List<DistributionCase> continuous() {
        ReferenceDistribution inverseGamma = new ReferenceDistribution(
                x -> Math.log(gamma(2.5, 1.5).density(1 / x) / (x * x)),
                x -> 1 - gamma(2.5, 1.5).below(1 / x));
        ReferenceDistribution logistic =
                new ReferenceDistribution(z -> -2 * Math.log(2 * Math.cosh(z / 2)), Table::sigmoid).stretched(1, 2);
        return List.of(
                DistributionCase.of("Normal.meanSd", p -> Normal.meanSd(p[0], p[1]), normal(1, 2), 1, 2)
                        .at(1),
                DistributionCase.of("Normal.meanVariance", p -> Normal.meanVariance(p[0], p[1]), normal(1, 2), 1, 4),
                DistributionCase.of(
                        "Normal.meanPrecision", p -> Normal.meanPrecision(p[0], p[1]), normal(1, 2), 1, 0.25),
                DistributionCase.of(
                        "LogNormal",
                        p -> LogNormal.logMeanSd(p[0], p[1]),
                        ReferenceDistribution.of(new LogNormalDistribution(0.3, 0.8)),
                        0.3,
                        0.8),
                DistributionCase.of(
                                "StudentT",
                                p -> StudentT.dfLocationScale(p[0], p[1], p[2]),
                                t(3.5).stretched(1, 2),
                                3.5,
                                1,
                                2)
                        .at(1),
                DistributionCase.of(
                        "StudentT nearly normal", p -> StudentT.dfLocationScale(1e9, p[0], p[1]), normal(0, 1), 0, 1),
                DistributionCase.of(
                                "Cauchy",
                                p -> Cauchy.locationScale(p[0], p[1]),
                                ReferenceDistribution.of(new CauchyDistribution(1, 2)),
                                1,
                                2)
                        .at(1),
                DistributionCase.of(
                                "Laplace",
                                p -> Laplace.locationScale(p[0], p[1]),
                                ReferenceDistribution.of(new LaplaceDistribution(1, 2)),
                                1,
                                2)
                        .at(1, 300),
                DistributionCase.of("Logistic", p -> Logistic.locationScale(p[0], p[1]), logistic, 1, 2),
                DistributionCase.of(
                                "Gumbel",
                                p -> Gumbel.locationScale(p[0], p[1]),
                                ReferenceDistribution.of(new GumbelDistribution(1, 2)),
                                1,
                                2)
                        .at(-5, 200),
                DistributionCase.of("HalfNormal", p -> HalfNormal.scale(p[0]), half(normal(0, 2)), 2)
                        .at(0),
                DistributionCase.of(
                                "HalfCauchy",
                                p -> HalfCauchy.scale(p[0]),
                                half(ReferenceDistribution.of(new CauchyDistribution(0, 2))),
                                2)
                        .at(0, 2),
                DistributionCase.of(
                                "HalfStudentT", p -> HalfStudentT.dfScale(p[0], p[1]), half(t(3).stretched(0, 2)), 3, 2)
                        .at(0),
                DistributionCase.of(
                                "Exponential",
                                p -> Exponential.rate(p[0]),
                                ReferenceDistribution.of(new ExponentialDistribution(1 / 1.5)),
                                1.5)
                        .at(0),
                DistributionCase.of("Gamma", p -> Gamma.shapeRate(p[0], p[1]), gamma(2.5, 1.5), 2.5, 1.5),
                DistributionCase.of("Gamma steep", p -> Gamma.shapeRate(p[0], p[1]), gamma(0.2, 3), 0.2, 3),
                DistributionCase.of("Gamma sharp", p -> Gamma.shapeRate(p[0], p[1]), gamma(2e4, 2e4), 2e4, 2e4),
                DistributionCase.of("InverseGamma", p -> InverseGamma.shapeScale(p[0], p[1]), inverseGamma, 2.5, 1.5),
                DistributionCase.of(
                        "ChiSquared",
                        p -> ChiSquared.df(p[0]),
                        ReferenceDistribution.of(new ChiSquaredDistribution(3.5)),
                        3.5),
                DistributionCase.of(
                        "Weibull",
                        p -> Weibull.shapeScale(p[0], p[1]),
                        ReferenceDistribution.of(new WeibullDistribution(1.7, 2)),
                        1.7,
                        2),
                DistributionCase.of(
                                "Pareto",
                                p -> Pareto.minimumShape(p[0], p[1]),
                                ReferenceDistribution.of(new ParetoDistribution(2, 1.5)),
                                2,
                                1.5)
                        .at(FAR),
                DistributionCase.of("Beta.shapes", p -> Beta.shapes(p[0], p[1]), beta(2.5, 0.7), 2.5, 0.7),
                DistributionCase.of("Beta even", p -> Beta.shapes(p[0], p[1]), beta(1, 1), 1, 1),
                DistributionCase.of("Beta sharp", p -> Beta.shapes(p[0], p[1]), beta(400, 600), 400, 600),
                DistributionCase.of(
                        "Beta.meanConcentration", p -> Beta.meanConcentration(p[0], p[1]), beta(2, 6), 0.25, 8),
                DistributionCase.of(
                        "Uniform",
                        p -> Uniform.between(p[0], p[1]),
                        ReferenceDistribution.of(new UniformRealDistribution(-1, 3)),
                        -1,
                        3));
    }

    private static List<DistributionCase> discrete() {
        double logit = Math.log(0.3 / 0.7);
        ReferenceDistribution geometric = ReferenceDistribution.of(new GeometricDistribution(0.3));
        ReferenceDistribution pascal = ReferenceDistribution.of(new PascalDistribution(3, 0.3));
        ReferenceDistribution unequal = ReferenceDistribution.ofCounts(0.2, 0.5, 0.3);
        ReferenceDistribution rating = ReferenceDistribution.ofCounts(
                sigmoid(-1.4), sigmoid(0.1) - sigmoid(-1.4), sigmoid(1.6) - sigmoid(0.1), sigmoid(-1.6));
        return List.of(
                DistributionCase.of("Bernoulli.probability", p -> Bernoulli.probability(p[0]), binomial(1, 0.3), 0.3)
                        .at(0, 1),
                DistributionCase.of("Bernoulli.logit", p -> Bernoulli.logit(p[0]), binomial(1, 0.3), logit)
                        .at(0, 1),
                DistributionCase.of(
                                "Bernoulli.probit",
                                p -> Bernoulli.probit(p[0]),
                                binomial(1, normal(0, 1).below(0.4)),
                                0.4)
                        .at(0, 1),
                DistributionCase.of(
                                "Binomial.trialsProbability",
                                p -> Binomial.trialsProbability(12, p[0]),
                                binomial(12, 0.3),
                                0.3)
                        .at(0, 12),
                DistributionCase.of(
                                "Binomial.trialsLogit", p -> Binomial.trialsLogit(40, p[0]), binomial(40, 0.3), logit)
                        .at(0, 40),
                DistributionCase.of(
                        "Binomial large", p -> Binomial.trialsProbability(5000, p[0]), binomial(5000, 0.3), 0.3),
                DistributionCase.of(
                                "BetaBinomial",
                                p -> BetaBinomial.trialsShapes(20, p[0], p[1]),
                                betaBinomial(20, 1.5, 2.5),
                                1.5,
                                2.5)
                        .at(0, 20),
                DistributionCase.of("Poisson.rate", p -> Poisson.rate(p[0]), poisson(3.5), 3.5)
                        .at(0),
                DistributionCase.of("Poisson.logRate", p -> Poisson.logRate(p[0]), poisson(Math.exp(0.4)), 0.4)
                        .at(0),
                DistributionCase.of("Poisson large", p -> Poisson.rate(p[0]), poisson(5000), 5000),
                DistributionCase.of(
                                "NegativeBinomial.meanShape",
                                p -> NegativeBinomial.meanShape(p[0], p[1]),
                                negativeBinomial(4, 2.5),
                                4,
                                2.5)
                        .at(0, 60),
                DistributionCase.of(
                                "NegativeBinomial.logMeanShape",
                                p -> NegativeBinomial.logMeanShape(p[0], p[1]),
                                negativeBinomial(Math.E, 0.6),
                                1,
                                0.6)
                        .at(0),
                DistributionCase.of(
                        "NegativeBinomial large",
                        p -> NegativeBinomial.meanShape(p[0], p[1]),
                        negativeBinomial(40, 2e4),
                        40,
                        2e4),
                DistributionCase.of(
                                "NegativeBinomial.successesProbability",
                                p -> NegativeBinomial.successesProbability(p[0], p[1]),
                                pascal,
                                3,
                                0.3)
                        .at(0),
                DistributionCase.of(
                        "NegativeBinomial.successesLogit",
                        p -> NegativeBinomial.successesLogit(p[0], p[1]),
                        pascal,
                        3,
                        logit),
                DistributionCase.of("Geometric.probability", p -> Geometric.probability(p[0]), geometric, 0.3)
                        .at(0),
                DistributionCase.of("Geometric.logit", p -> Geometric.logit(p[0]), geometric, logit)
                        .at(0),
                DistributionCase.of(
                                "Categorical.probabilities",
                                p -> Categorical.probabilities(
                                        Expr.stack(
                                                THREE,
                                                p[0],
                                                p[1],
                                                p[0].plus(p[1]).complement()),
                                        THREE),
                                unequal,
                                0.2,
                                0.5)
                        .at(0, 1, 2),
                DistributionCase.of(
                                "Categorical.logits",
                                p -> Categorical.logits(Expr.stack(THREE, p), THREE),
                                unequal,
                                Math.log(2),
                                Math.log(5),
                                Math.log(3))
                        .at(0, 1, 2),
                DistributionCase.of(
                                "OrderedLogistic",
                                p -> OrderedLogistic.locationCutpoints(
                                        p[0], Expr.stack(THREE, p[1], p[2], p[3]), THREE),
                                rating,
                                0.4,
                                -1,
                                0.5,
                                2)
                        .at(0, 1, 2, 3));
    }

    static Categorical weights(Expr first) {
        return Categorical.probabilities(Expr.stack(TWO, first, first.complement()), TWO);
    }

    static ReferenceDistribution normal(double mean, double sd) {
        return ReferenceDistribution.of(new NormalDistribution(null, mean, sd));
    }

    static ReferenceDistribution t(double df) {
        return ReferenceDistribution.of(new TDistribution(null, df));
    }

    static ReferenceDistribution gamma(double shape, double rate) {
        return ReferenceDistribution.of(new GammaDistribution(null, shape, 1 / rate));
    }

    static ReferenceDistribution beta(double a, double b) {
        return ReferenceDistribution.of(new BetaDistribution(null, a, b));
    }

    static ReferenceDistribution binomial(int trials, double probability) {
        return ReferenceDistribution.of(new BinomialDistribution(null, trials, probability));
    }

    static ReferenceDistribution poisson(double rate) {
        return ReferenceDistribution.of(new PoissonDistribution(rate));
    }

    static ReferenceDistribution half(ReferenceDistribution whole) {
        return whole.truncated(0, 1e100);
    }

    private static ReferenceDistribution negativeBinomial(double mean, double shape) {
        double p = mean / (mean + shape);
        return ReferenceDistribution.ofCounts(x -> Math.exp(
                logGamma(x + shape) - logGamma(shape) - logGamma(x + 1) + x * Math.log(p) + shape * Math.log1p(-p)));
    }

    /** Bayes' rule at p = 1/2: likelihood times prior over posterior. */
    private static ReferenceDistribution betaBinomial(int trials, double a, double b) {
        return ReferenceDistribution.ofCounts(x -> x > trials
                ? 0
                : binomial(trials, 0.5).density(x)
                        * beta(a, b).density(0.5)
                        / beta(a + x, b + trials - x).density(0.5));
    }

    static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }
}
