package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.ProbabilityParameter;
import parallax.graph.Expr;

/** The number of failures before the first success: probability p (1 - p)^x for x = 0, 1, 2 and so on. */
public final class Geometric implements Univariate {
    private final Parameter given;
    private final ProbabilityParameter success;

    private Geometric(Parameter given, ProbabilityParameter success) {
        this.given = given;
        this.success = success;
    }

    /** By the probability of success. */
    public static Geometric probability(Expr probability) {
        return new Geometric(successParameter(probability), ProbabilityParameter.ofProbability(probability));
    }

    /** By the probability of success. */
    public static Geometric probability(double probability) {
        return probability(Expr.of(probability));
    }

    /** By the log odds of success. */
    public static Geometric logit(Expr logit) {
        return new Geometric(Parameter.real("logit", logit), ProbabilityParameter.ofLogit(logit));
    }

    /** By the log odds of success. */
    public static Geometric logit(double logit) {
        return logit(Expr.of(logit));
    }

    /** Excludes a success probability of 0, for which the count is infinite. */
    static Parameter successParameter(Expr probability) {
        return new Parameter(
                "probability", probability, IntervalIntersection.of(Support.positive(), Support.unitInterval()));
    }

    @Override
    public Support support() {
        return Support.counts();
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(given);
    }

    @Override
    public Expr logDensity(Expr x) {
        return success.logLikelihood(Expr.of(1), x);
    }

    @Override
    public Tails tailsWithin(Expr x) {
        return Tails.ofLogSurvival(x.plus(1).times(success.logComplement()));
    }

    @Override
    public Expr draw(Noise noise) {
        return noise.exponential().dividedBy(success.logComplement().negate()).floor();
    }
}
