package parallax.inference.meanfield.internal.elbo;

import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.tensor.Dim;

/**
 * The family of the coefficients of a quadratic that stands in for a non-conjugate density. The quadratic has that density's expected
 * gradient, so a coordinate update under it is a natural-gradient step, which may overshoot. Its terms only carry messages: the node
 * is updated last in a sweep, and its entropy is then the whole expected log density.
 */
public interface SurrogateFamily extends JointFamily {
    /**
     * Whether an update leaves the node, a table of rows and columns, and its first dependent unstored. Messages through them then take a
     * pass over the data for each change between the nodes along the rows and all others.
     */
    boolean isStreamed(Node node, Elbo elbo);

    /** Prepares a streamed node for the messages to {@code receiver}, and to all other nodes on the same side of the table. */
    void prefetch(Node node, Node receiver, Elbo elbo, VariationalPosterior approximation);

    /** Whether the density has {@code dim} only as its first dimension, if at all. */
    boolean canSelect(Dim dim);

    /** The family of the density at these indices of {@code dim}. */
    SurrogateFamily select(Dim dim, int[] indices);
}
