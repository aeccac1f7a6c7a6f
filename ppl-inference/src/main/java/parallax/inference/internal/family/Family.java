package parallax.inference.internal.family;

import java.util.Optional;
import parallax.inference.internal.covariance.RowWeights;
import parallax.inference.internal.einsum.DenseArray;

/** An exponential family from which a node's approximation comes. */
public interface Family {
    /** What multiplies each statistic of a node in the expected log joint density. */
    @FunctionalInterface
    interface Messages {
        /** A new array, which the caller may overwrite. That of a square has size 1 along plates where nothing varies. */
        DenseArray to(Statistic statistic);

        /** The message to the square in a cheaper form, if it has one. */
        default Optional<RowWeights> findRowWeights() {
            return Optional.empty();
        }
    }

    /** Whether a conjugate density may be linear in this statistic. */
    boolean has(Statistic statistic);

    /** The statistic whose negative is the log of the measure against which priors and entropies are taken, if that is not uniform. */
    default Optional<Statistic> getBaseMeasure() {
        return Optional.empty();
    }

    /** The member that maximises the ELBO. It holds NaN if the messages describe no distribution. */
    VariationalFactor fit(Node node, Messages messages, VariationalFactor before);

    /** Where a fit begins, given the messages of the prior alone. */
    default VariationalFactor start(Node node, Messages prior) {
        return fit(node, prior, Expectations.NONE);
    }
}
