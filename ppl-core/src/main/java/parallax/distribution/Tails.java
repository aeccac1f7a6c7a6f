package parallax.distribution;

import java.util.function.UnaryOperator;
import parallax.distribution.internal.special.IncompleteIntegrals;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;
import parallax.graph.Functions;

/**
 * The probabilities on either side of a point x. Each is kept as a log of its own, since one rounds to 1 long before
 * the other reaches 0.
 *
 * @param logCdf log P(X &le; x)
 * @param logSurvival log P(X &gt; x)
 */
public record Tails(Expr logCdf, Expr logSurvival) {
    /** The tails with this log survival function. */
    public static Tails ofLogSurvival(Expr logSurvival) {
        return new Tails(LogProbabilities.complement(logSurvival), logSurvival);
    }

    /** The tails whose CDF has these log odds. */
    public static Tails ofLogOdds(Expr logOdds) {
        return new Tails(
                logOdds.negate().softplus().negate(), logOdds.softplus().negate());
    }

    /** The tails of the gamma distribution with rate 1, at exp(logX). */
    static Tails ofGamma(Expr shape, Expr logX) {
        return ofLogOdds(IncompleteIntegrals.gammaLogOdds(shape, logX));
    }

    /** The tails of the beta distribution, at sigmoid(logit). */
    static Tails ofBeta(Expr a, Expr b, Expr logit) {
        return ofLogOdds(IncompleteIntegrals.betaLogOdds(a, b, logit));
    }

    /** The tails whose survival function is exp(-exp(logHazard)), given the log of the cumulative hazard. */
    static Tails ofLogHazard(Expr logHazard) {
        // A hazard that would underflow equals the CDF to the last bit.
        Expr logCdf = Expr.where(
                logHazard.lessThan(-Functions.SATURATION),
                logHazard,
                LogProbabilities.complement(
                        logHazard.min(Functions.SATURATION).exp().negate()));
        return new Tails(logCdf, logHazard.exp().negate());
    }

    /** The tails of a distribution that is symmetric about 0, given its log survival function from 0 on. */
    static Tails symmetric(Expr z, UnaryOperator<Expr> logSurvival) {
        Expr negative = z.lessThan(0);
        Tails right = ofLogSurvival(logSurvival.apply(Expr.where(negative, z.negate(), z)));
        return where(negative, right.swapped(), right);
    }

    static Tails where(Expr condition, Tails ifTrue, Tails ifFalse) {
        return new Tails(
                Expr.where(condition, ifTrue.logCdf, ifFalse.logCdf),
                Expr.where(condition, ifTrue.logSurvival, ifFalse.logSurvival));
    }

    /** The tails of a decreasing function of the variable. */
    public Tails swapped() {
        return new Tails(logSurvival, logCdf);
    }

    /** The log odds of the CDF. */
    public Expr logOdds() {
        return logCdf.minus(logSurvival);
    }

    /** The log probability between this point and a higher one, as a difference of whichever tails are smaller. */
    public Expr logMassUpTo(Tails higher) {
        if (logSurvival.isAll(0)) {
            return higher.logCdf;
        } else if (higher.logCdf.isAll(0)) {
            return logSurvival;
        }
        Expr low = logCdf.lessThan(logSurvival);
        Expr whole = Expr.where(low, higher.logCdf, logSurvival);
        Expr excess = Expr.where(low, logCdf, higher.logSurvival);
        return whole.plus(LogProbabilities.complement(excess.minus(whole)));
    }
}
