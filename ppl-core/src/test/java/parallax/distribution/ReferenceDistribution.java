package parallax.distribution;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.AbstractIntegerDistribution;
import org.apache.commons.math3.distribution.AbstractRealDistribution;

/** The independent truth about a distribution of numbers: Commons Math's, or the plain formula on top of it. */
record ReferenceDistribution(DoubleUnaryOperator logDensity, DoubleUnaryOperator cdf) {
    static ReferenceDistribution of(AbstractRealDistribution reference) {
        return new ReferenceDistribution(reference::logDensity, reference::cumulativeProbability);
    }

    static ReferenceDistribution of(AbstractIntegerDistribution reference) {
        return new ReferenceDistribution(
                x -> reference.logProbability((int) x), x -> reference.cumulativeProbability((int) Math.floor(x)));
    }

    /** Counts with these probabilities. */
    static ReferenceDistribution ofCounts(DoubleUnaryOperator probability) {
        return new ReferenceDistribution(
                x -> Math.log(probability.applyAsDouble(x)),
                x -> IntStream.rangeClosed(0, (int) Math.floor(x))
                        .mapToDouble(probability::applyAsDouble)
                        .sum());
    }

    static ReferenceDistribution ofCounts(double... probabilities) {
        return ofCounts(x -> x < probabilities.length ? probabilities[(int) x] : 0);
    }

    double density(double x) {
        return Math.exp(logDensity.applyAsDouble(x));
    }

    double below(double x) {
        return cdf.applyAsDouble(x);
    }

    ReferenceDistribution stretched(double location, double scale) {
        return new ReferenceDistribution(
                x -> logDensity.applyAsDouble((x - location) / scale) - Math.log(scale),
                x -> below((x - location) / scale));
    }

    /** Given a value above {@code after} and at most {@code upper}. */
    ReferenceDistribution truncated(double after, double upper) {
        double mass = below(upper) - below(after);
        return new ReferenceDistribution(
                x -> logDensity.applyAsDouble(x) - Math.log(mass),
                x -> Math.max(0, below(Math.min(x, upper)) - below(after)) / mass);
    }

    /** For counts, {@code step} is 1; for measurements, 0. */
    ReferenceDistribution censored(double lower, double upper, double step) {
        return new ReferenceDistribution(
                x -> Math.log(x <= lower ? below(lower) : x >= upper ? 1 - below(upper - step) : density(x)),
                x -> x < lower ? 0 : x >= upper ? 1 : below(x));
    }

    ReferenceDistribution mixed(double weight, ReferenceDistribution other) {
        return new ReferenceDistribution(
                x -> Math.log(weight * density(x) + (1 - weight) * other.density(x)),
                x -> weight * below(x) + (1 - weight) * other.below(x));
    }
}
