package parallax.distribution;

import java.util.Arrays;
import java.util.List;
import parallax.distribution.internal.special.Factorials;
import parallax.distribution.internal.special.ProbabilityParameter;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Indexing;
import parallax.tensor.Dim;

/** The number of successes in trials whose shared probability is a beta variable. */
public final class BetaBinomial implements Univariate {
    private final Expr trials;
    private final Beta probability;

    private BetaBinomial(Expr trials, Beta probability) {
        this.trials = trials;
        this.probability = probability;
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(Expr trials, Expr a, Expr b) {
        return trialsBeta(trials, Beta.shapes(a, b));
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(Expr trials, Expr a, double b) {
        return trialsShapes(trials, a, Expr.of(b));
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(Expr trials, double a, Expr b) {
        return trialsShapes(trials, Expr.of(a), b);
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(Expr trials, double a, double b) {
        return trialsShapes(trials, Expr.of(a), Expr.of(b));
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(double trials, Expr a, Expr b) {
        return trialsShapes(Expr.of(trials), a, b);
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(double trials, Expr a, double b) {
        return trialsShapes(Expr.of(trials), a, Expr.of(b));
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(double trials, double a, Expr b) {
        return trialsShapes(Expr.of(trials), Expr.of(a), b);
    }

    /** By the number of trials and the shapes of the beta distribution. */
    public static BetaBinomial trialsShapes(double trials, double a, double b) {
        return trialsShapes(Expr.of(trials), Expr.of(a), Expr.of(b));
    }

    /** By the number of trials and the beta distribution, in any of its forms. */
    public static BetaBinomial trialsBeta(Expr trials, Beta probability) {
        return new BetaBinomial(trials, probability);
    }

    /** By the number of trials and the beta distribution, in any of its forms. */
    public static BetaBinomial trialsBeta(double trials, Beta probability) {
        return trialsBeta(Expr.of(trials), probability);
    }

    @Override
    public Support support() {
        return Support.upTo(trials);
    }

    @Override
    public List<Parameter> parameters() {
        return Parameter.join(List.of(Parameter.trials(trials)), probability.parameters());
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr textbook = Factorials.logRising(probability.a(), x)
                .plus(Factorials.logRising(probability.b(), trials.minus(x)))
                .minus(Factorials.logRising(probability.a().plus(probability.b()), trials))
                .plus(Factorials.logChoose(trials, x));
        return SupportMasks.restrictToSupport(
                this, x, SaddlePoint.whereHuge(trials, () -> logDensityByBayesRule(x), textbook));
    }

    /** Likelihood times prior over posterior, which is the same at any probability. At the posterior mean none is tiny. */
    private Expr logDensityByBayesRule(Expr successes) {
        Expr failures = trials.minus(successes);
        Expr a = probability.a().plus(successes);
        Expr b = probability.b().plus(failures);
        ProbabilityParameter mean = ProbabilityParameter.ofOdds(Functions.STOP_GRADIENT.apply(a.dividedBy(b)));
        return SaddlePoint.logBinomial(successes, failures, mean)
                .plus(SaddlePoint.logBetaKernel(probability.a(), probability.b(), mean))
                .minus(SaddlePoint.logBetaKernel(a, b, mean));
    }

    /** These have no closed form, so they sum over every outcome. The number of trials must be known. */
    @Override
    public Tails tailsWithin(Expr x) {
        double maxTrials =
                Arrays.stream(trials.value().toArray()).filter(Double::isFinite).reduce(0, Math::max);
        Dim outcome =
                Indexing.spare(Dim.of("outcome", (int) maxTrials + 1), x.shape().with(batchShape()));
        Expr successes = Expr.index(outcome);
        Expr terms = SupportMasks.computeMaskedLogDensity(this, successes);
        return new Tails(
                terms.plus(Functions.REQUIRE.apply(successes.atMost(x))).logSumExp(outcome),
                terms.plus(Functions.REQUIRE.apply(successes.greaterThan(x))).logSumExp(outcome));
    }

    @Override
    public Expr draw(Noise noise) {
        return noise.binomial(trials, probability.draw(noise));
    }
}
