package parallax.distribution.internal.special;

import java.util.function.Supplier;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.internal.transform.Speculation;

/**
 * A success probability, in the form in which it was given, so that neither it nor its complement is rounded.
 *
 * @param byLogit whether {@code logit} is the given form
 */
public record ProbabilityParameter(
        Expr probability, Expr complement, Expr logProbability, Expr logComplement, Expr logit, boolean byLogit) {

    public static ProbabilityParameter ofProbability(Expr probability) {
        if (probability.is(Functions.SIGMOID)) {
            return ofLogit(probability.arg(0));
        }
        return new ProbabilityParameter(
                probability,
                probability.complement(),
                probability.log(),
                probability.negate().log1p(),
                probability.logit(),
                false);
    }

    public static ProbabilityParameter ofLogit(Expr logit) {
        return new ProbabilityParameter(
                logit.sigmoid(),
                logit.negate().sigmoid(),
                logit.negate().softplus().negate(),
                logit.softplus().negate(),
                logit,
                true);
    }

    public static ProbabilityParameter ofOdds(Expr odds) {
        Expr logComplement = odds.log1p().negate();
        Expr total = odds.plus(1);
        return new ProbabilityParameter(
                odds.dividedBy(total),
                total.reciprocal(),
                odds.log().plus(logComplement),
                logComplement,
                odds.log(),
                false);
    }

    /** The probability of failure. */
    public ProbabilityParameter opposite() {
        return byLogit
                ? ofLogit(logit.negate())
                : new ProbabilityParameter(
                        complement, probability, logComplement, logProbability, logit.negate(), false);
    }

    /** The log probability of one sequence with these numbers of successes and failures. */
    public Expr logLikelihood(Expr successes, Expr failures) {
        Supplier<Expr> general = () -> LogProbabilities.multiplyByCount(successes, logProbability)
                .plus(LogProbabilities.multiplyByCount(failures, logComplement));
        return byLogit
                ? whereLogitIsExtreme(
                        general,
                        successes.times(logit).plus(successes.plus(failures).times(logComplement)))
                : general.get();
    }

    /** {@code general} where the logit is huge or infinite, and elsewhere {@code moderate}, which is faster. */
    public Expr whereLogitIsExtreme(Supplier<Expr> general, Expr moderate) {
        return Speculation.whereUnlikely(LogProbabilities.isExtreme(logit), general, moderate);
    }
}
