package parallax.internal.rows.linear;

import java.util.function.DoubleBinaryOperator;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.numbers.gamma.InverseErfc;
import org.apache.commons.numbers.gamma.LogBeta;
import org.apache.commons.numbers.gamma.LogGamma;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import parallax.graph.Functions;
import parallax.numerics.internal.InlineExp;

/** The likelihoods that have closed forms: how a cell depends on f, its linear function of the factors. */
public enum CellLikelihood {
    GAUSSIAN,
    BERNOULLI,
    POISSON,
    NEGATIVE_BINOMIAL,
    STUDENT_T;

    private static final double LOG_HALF = Math.log(0.5);
    private static final int MAX_TILT_STEPS = 30;
    private static final double TILT_TOLERANCE = 1e-3;

    /**
     * A feature's parameters besides f.
     *
     * @param noise see {@link ViewParameters#noise}
     * @param shape the shape of a negative binomial, or the degrees of freedom of Student's t
     */
    record Dispersion(double noise, double shape, double logShape) {
        Dispersion(double noise, double shape) {
            this(noise, shape, Math.log(shape));
        }

        /** The squared scale of Student's t, whose Fisher information is 1 / {@code noise}. */
        double computeSquaredScale() {
            return noise * (shape + 1) / (shape + 3);
        }

        /** The variance of Student's t. */
        double computeVariance() {
            return computeSquaredScale() * shape / Math.max(0, shape - 2);
        }
    }

    /**
     * A lower bound on a cell's expected log-likelihood, for a normal f, less {@link #computeLogConstant}.
     *
     * @param gradient its derivative by the mean of f
     * @param curvature -2 times its derivative by the variance of f
     */
    record Bound(double value, double gradient, double curvature) {}

    /** What to expect of a cell. */
    record Forecast(double mean, double variance) {}

    /** Whether a cell is f plus noise, so that the variance of other factors can join that noise. */
    public boolean isAdditive() {
        return this == GAUSSIAN || this == STUDENT_T;
    }

    /** Whether the likelihood has a {@link Dispersion#shape}. */
    public boolean hasShape() {
        return this == NEGATIVE_BINOMIAL || this == STUDENT_T;
    }

    /** The part of a cell's log-likelihood that does not depend on f. */
    double computeLogConstant(double value, Dispersion dispersion) {
        double shape = dispersion.shape;
        return switch (this) {
            case GAUSSIAN, BERNOULLI -> 0;
            case POISSON -> value <= 1 ? 0 : -LogGamma.value(value + 1);
            case NEGATIVE_BINOMIAL -> value == 0 ? 0 : -LogBeta.value(value, shape) - Math.log(value);
            case STUDENT_T -> -LogBeta.value(0.5, shape / 2) - Math.log(shape * dispersion.computeSquaredScale()) / 2;
        };
    }

    /** Exact for a Poisson count. Gaussian cells need none. */
    Bound bound(double value, double mean, double variance, Dispersion dispersion) {
        return switch (this) {
            case GAUSSIAN -> throw new IllegalStateException("A Gaussian likelihood is quadratic already.");
            case BERNOULLI -> boundBernoulli(value, mean, variance);
            case POISSON -> {
                double rate = InlineExp.of(mean + variance / 2);
                yield new Bound(value * mean - rate, value - rate, rate);
            }
            case NEGATIVE_BINOMIAL ->
                boundBinomial(value, value + dispersion.shape, mean - dispersion.logShape, variance);
            case STUDENT_T -> boundStudentT(value - mean, variance, dispersion);
        };
    }

    /** Jaakkola and Jordan's bound. */
    private static Bound boundBernoulli(double value, double mean, double variance) {
        double t = Math.sqrt(mean * mean + variance);
        double odds = Math.exp(-t);
        double curvature = t < 1e-4 ? 0.25 : (1 - odds) / (1 + odds) / (2 * t);
        return new Bound((value - 0.5) * mean - t / 2 - Math.log(1 + odds), value - 0.5 - curvature * mean, curvature);
    }

    /**
     * Knowles and Minka's (2011) tilted bound, E softplus(f) &lt;= a^2 v / 2 + softplus(m + (1 - 2 a) v / 2), which stays tight in the tails.
     * It holds for any a, and is best where a is the logistic function of the softplus's argument.
     */
    private static Bound boundBinomial(double successes, double trials, double logit, double variance) {
        double tilted = logit;
        double tilt = computeLogistic(tilted);
        for (int iteration = 0; iteration < MAX_TILT_STEPS; iteration++) {
            double slope = tilt * (1 - tilt);
            double step = (logit + (0.5 - tilt) * variance - tilted) / (1 + variance * slope);
            if (Math.abs(step) < TILT_TOLERANCE) {
                tilt += slope * step;
                break;
            }
            // Newton's method would otherwise alternate between the tails.
            tilted += Math.max(-2, Math.min(2, step));
            tilt = computeLogistic(tilted);
        }
        double argument = logit + (0.5 - tilt) * variance;
        double softplus = Math.max(argument, 0) + Functions.log1p(InlineExp.of(-Math.abs(argument)));
        return new Bound(
                successes * logit - trials * (tilt * tilt * variance / 2 + softplus),
                successes - trials * tilt,
                trials * tilt * (1 - tilt));
    }

    private static double computeLogistic(double logit) {
        return 1 / (1 + InlineExp.of(-logit));
    }

    /** Jensen's bound, which is that of the Gamma scale mixture. */
    private static Bound boundStudentT(double residual, double variance, Dispersion dispersion) {
        double square = residual * residual + variance;
        double spread = dispersion.shape * dispersion.computeSquaredScale();
        double weight = (dispersion.shape + 1) / (spread + square);
        return new Bound(-(dispersion.shape + 1) / 2 * Math.log1p(square / spread), weight * residual, weight);
    }

    /** An f that suits a cell, and at which nothing overflows. Student's t starts at the {@code intercept}, so that outliers start with little weight. */
    double start(double value, double intercept) {
        return switch (this) {
            case GAUSSIAN, STUDENT_T -> intercept;
            case BERNOULLI -> 0;
            case POISSON, NEGATIVE_BINOMIAL -> value == 0 ? Math.min(intercept, LOG_HALF) : Math.log(value + 0.5);
        };
    }

    /** A cell's moments given those of a normal f. */
    Forecast forecast(double mean, double variance, Dispersion dispersion) {
        return switch (this) {
            case GAUSSIAN -> new Forecast(mean, variance + dispersion.noise);
            case STUDENT_T -> new Forecast(mean, variance + dispersion.computeVariance());
            case BERNOULLI -> {
                // MacKay's (1992) approximation to the logistic-normal integral.
                double probability = computeLogistic(mean / Math.sqrt(1 + Math.PI * variance / 8));
                yield new Forecast(probability, probability * (1 - probability));
            }
            case POISSON, NEGATIVE_BINOMIAL -> {
                double rate = Math.exp(mean + variance / 2);
                double overdispersion = this == POISSON ? 0 : Math.exp(variance) / dispersion.shape;
                yield new Forecast(rate, rate + rate * rate * (Math.expm1(variance) + overdispersion));
            }
        };
    }

    /** The function from a cell's predictive mean and sd to its quantile at {@code probability}. */
    DoubleBinaryOperator createQuantileFunction(double probability, Dispersion dispersion) {
        double ofNormal = -Math.sqrt(2) * InverseErfc.value(2 * probability);
        return switch (this) {
            case GAUSSIAN -> (mean, sd) -> mean + sd * ofNormal;
            case BERNOULLI -> (mean, sd) -> probability > 1 - mean ? 1 : 0;
            case POISSON, NEGATIVE_BINOMIAL -> (mean, sd) -> computeCountQuantile(mean, sd, probability);
            case STUDENT_T -> {
                double ofNoise = Math.sqrt(dispersion.computeSquaredScale())
                        * new TDistribution(null, dispersion.shape).inverseCumulativeProbability(probability);
                // The quantiles of the noise and of the normal f add roughly as sds do.
                yield (mean, sd) -> {
                    double variance = sd * sd - dispersion.computeVariance();
                    double ofPredictor = variance > 0 ? Math.sqrt(variance) * ofNormal : 0;
                    return mean + Math.copySign(Math.hypot(ofNoise, ofPredictor), ofNormal);
                };
            }
        };
    }

    /** Takes the count as negative binomial. */
    private static double computeCountQuantile(double mean, double sd, double probability) {
        double shape = mean * mean / Math.max(sd * sd - mean, 1e-9 * mean);
        double below = -1;
        double above = Math.ceil(mean + sd / Math.sqrt(1 - probability)); // Chebyshev's bound.
        for (double count = Math.floor((below + above) / 2);
                count > below && count < above;
                count = Math.floor((below + above) / 2)) {
            if (RegularizedBeta.complement(mean / (shape + mean), count + 1, shape) < probability) {
                below = count;
            } else {
                above = count;
            }
        }
        return above;
    }
}
