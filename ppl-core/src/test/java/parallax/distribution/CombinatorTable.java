package parallax.distribution;

import static parallax.distribution.Table.FAR;
import static parallax.distribution.Table.TWO;
import static parallax.distribution.Table.binomial;
import static parallax.distribution.Table.gamma;
import static parallax.distribution.Table.half;
import static parallax.distribution.Table.normal;
import static parallax.distribution.Table.poisson;
import static parallax.distribution.Table.sigmoid;
import static parallax.distribution.Table.t;
import static parallax.distribution.Table.weights;

import java.util.List;
import org.apache.commons.math3.distribution.UniformRealDistribution;
import org.apache.commons.math3.distribution.WeibullDistribution;
import parallax.graph.Expr;

/** Enrols each way of combining distributions in the tests. */
final class CombinatorTable {
    private CombinatorTable() {}

    static List<DistributionCase> cases() {
        ReferenceDistribution zero = ReferenceDistribution.ofCounts(1);
        ReferenceDistribution uniform = ReferenceDistribution.of(new UniformRealDistribution(0, 1));
        ReferenceDistribution hurdle = new ReferenceDistribution(
                x -> Math.log(x == 0 ? 0.3 : 0.7 * gamma(2, 1).density(x)),
                x -> x < 0 ? 0 : 0.3 + 0.7 * gamma(2, 1).below(x));
        ReferenceDistribution logitNormal = new ReferenceDistribution(
                x -> Math.log(normal(1, 2).density(Math.log(x / (1 - x))) / (x * (1 - x))),
                x -> normal(1, 2).below(Math.log(x / (1 - x))));
        ReferenceDistribution mirrored = new ReferenceDistribution(
                x -> Math.log(gamma(2, 1).density((1 - x) / 3) / 3),
                x -> 1 - gamma(2, 1).below((1 - x) / 3));
        return List.of(
                DistributionCase.of(
                        "Truncated Normal",
                        p -> Truncated.between(Normal.meanSd(p[0], p[1]), p[2], p[3]),
                        normal(1, 2).truncated(-1, 2),
                        1,
                        2,
                        -1,
                        2),
                DistributionCase.of(
                        "Truncated upper tail",
                        p -> Truncated.between(Normal.standard(), p[0], p[1]),
                        normal(0, 1).truncated(2, 3),
                        2,
                        3),
                DistributionCase.of(
                                "Truncated StudentT",
                                p -> Truncated.atLeast(StudentT.dfLocationScale(p[0], p[1], 1), 0),
                                half(t(4)),
                                4,
                                0)
                        .at(0),
                DistributionCase.of(
                        "Truncated Gamma",
                        p -> Truncated.atMost(Gamma.shapeRate(p[0], p[1]), p[2]),
                        gamma(2, 1).truncated(0, 3),
                        2,
                        1,
                        3),
                DistributionCase.of(
                                "Truncated Poisson",
                                p -> Truncated.atLeast(Poisson.rate(p[0]), 1),
                                poisson(1.5).truncated(0, 200),
                                1.5)
                        .at(1),
                DistributionCase.of(
                                "Truncated Binomial",
                                p -> Truncated.between(Binomial.trialsProbability(12, p[0]), 1.5, 6),
                                binomial(12, 0.3).truncated(1, 6),
                                0.3)
                        .at(2, 6),
                DistributionCase.of(
                                "Censored Normal",
                                p -> Censored.between(Normal.meanSd(p[0], p[1]), 0, 3),
                                normal(1, 2).censored(0, 3, 0),
                                1,
                                2)
                        .at(0, 3),
                DistributionCase.of(
                                "Censored Poisson",
                                p -> Censored.between(Poisson.rate(p[0]), 1, 5),
                                poisson(3.5).censored(1, 5, 1),
                                3.5)
                        .at(1, 5),
                DistributionCase.of(
                                "Censored Truncated",
                                p -> Censored.right(Truncated.atLeast(Weibull.shapeScale(p[0], p[1]), 1), 3),
                                ReferenceDistribution.of(new WeibullDistribution(1.7, 2))
                                        .truncated(1, FAR)
                                        .censored(-FAR, 3, 0),
                                1.7,
                                2)
                        .at(1, 3),
                DistributionCase.of(
                        "Censored.rightWhere",
                        p -> Censored.rightWhere(Gamma.shapeRate(p[0], p[1]), Expr.of(1)),
                        new ReferenceDistribution(
                                x -> Math.log(1 - gamma(2, 1).below(x)),
                                gamma(2, 1).cdf()),
                        2,
                        1),
                DistributionCase.of(
                                "Censored.leftWhere",
                                p -> Censored.leftWhere(Poisson.rate(p[0]), Expr.of(1)),
                                new ReferenceDistribution(
                                        x -> Math.log(poisson(2).below(x)),
                                        poisson(2).cdf()),
                                2)
                        .at(0),
                DistributionCase.of(
                        "Restricted",
                        p -> Normal.meanSd(p[0], p[1]).restrictedTo(Support.greaterThan(p[2])),
                        new ReferenceDistribution(
                                normal(1, 2).logDensity(),
                                normal(1, 2).truncated(-1, FAR).cdf()),
                        1,
                        2,
                        -1),
                DistributionCase.of(
                                "ZeroInflated.probability",
                                p -> ZeroInflated.probability(p[0], Poisson.rate(p[1])),
                                zero.mixed(0.3, poisson(2)),
                                0.3,
                                2)
                        .at(0, 1),
                DistributionCase.of(
                                "ZeroInflated.logit",
                                p -> ZeroInflated.logit(p[0], Poisson.logRate(p[1])),
                                zero.mixed(sigmoid(1), poisson(1)),
                                1,
                                0)
                        .at(0, 1),
                DistributionCase.of(
                                "ZeroInflated Gamma",
                                p -> ZeroInflated.probability(p[0], Gamma.shapeRate(p[1], p[2])),
                                hurdle,
                                0.3,
                                2,
                                1)
                        .at(0),
                DistributionCase.of(
                        "Mixture of Normals",
                        p -> Mixture.of(
                                weights(p[0]), Normal.meanSd(Expr.stack(TWO, p[1], p[2]), Expr.stack(TWO, p[3], p[4]))),
                        normal(-2, 1).mixed(0.3, normal(3, 2)),
                        0.3,
                        -2,
                        3,
                        1,
                        2),
                DistributionCase.of(
                                "Mixture of Uniforms",
                                p -> Mixture.of(weights(p[0]), Uniform.between(0, Expr.stack(TWO, p[1], p[2]))),
                                uniform.mixed(0.3, uniform.stretched(0, 4)),
                                0.3,
                                1,
                                4)
                        .at(0.5, 3),
                DistributionCase.of(
                                "Mixture of unlike",
                                p -> Mixture.of(
                                        Categorical.logits(Expr.stack(TWO, p[0], Expr.of(0)), TWO),
                                        List.of(Gamma.shapeRate(p[1], p[2]), Normal.meanSd(p[3], 1))),
                                gamma(2, 1).mixed(sigmoid(0.5), normal(-1, 1)),
                                0.5,
                                2,
                                1,
                                -1)
                        .at(-2, 2),
                DistributionCase.of(
                                "Mixture of counts",
                                p -> Mixture.of(
                                        weights(p[0]),
                                        List.of(Binomial.trialsProbability(3, p[1]), Poisson.rate(p[2]))),
                                binomial(3, 0.4).mixed(0.3, poisson(5)),
                                0.3,
                                0.4,
                                5)
                        .at(0, 3, 4),
                DistributionCase.of(
                        "Transformed",
                        p -> Transformed.of(
                                Normal.meanSd(p[0], p[1]),
                                Expr::sigmoid,
                                Expr::logit,
                                Support.unitInterval().withoutBounds()),
                        logitNormal,
                        1,
                        2),
                DistributionCase.of(
                        "Transformed by unknowns",
                        p -> Transformed.of(
                                Gamma.shapeRate(p[0], 1),
                                x -> p[1].minus(x.times(p[2])),
                                y -> p[1].minus(y).dividedBy(p[2]),
                                Support.lessThan(p[1])),
                        mirrored,
                        2,
                        1,
                        3));
    }
}
