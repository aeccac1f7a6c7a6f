package parallax.inference.meanfield.internal.elbo;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import parallax.distribution.Noise;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;

/** The family of a node whose variational factor also determines those of other nodes, its dependents. A sweep skips the dependents. */
public interface JointFamily extends Family {
    /** Whether the node has one variational factor for each outcome of a choice, which is updated next and given these. */
    default boolean isConditional() {
        return false;
    }

    /** What the variational factor does, for the fit's explanation. */
    String describe(Node node, Elbo elbo);

    /** The ids of the dependents. */
    List<Integer> getDependents();

    /**
     * Updates the node together with its dependents.
     *
     * @param stepSize the length of the natural-gradient step, where 1 is the coordinate update
     */
    VariationalPosterior update(Node node, Elbo elbo, VariationalPosterior approximation, double stepSize);

    /** Gives the nodes that are no sites their initial values, which follow from those of the sites in {@code approximation}. */
    VariationalPosterior initialize(Node node, Elbo elbo, VariationalPosterior approximation);

    /** Makes the dependents agree with a provisional variational factor that a move gave to the node. */
    default VariationalPosterior propagate(Node node, Elbo elbo, VariationalPosterior approximation) {
        return initialize(node, elbo, approximation);
    }

    /** The number of Gaussian cells whose entropy the ELBO counts, at each index of {@code dim}. */
    default double[] countCells(Node node, Dim dim, Elbo elbo, VariationalPosterior approximation) {
        return Vectors.filled(dim.size(), node.shape().without(dim).cells());
    }

    /**
     * The marginal of the node or of a dependent, if it is not that of its own variational factor.
     *
     * @param marginals gives those of other nodes, whose draws this one's may depend on
     */
    default Optional<VariationalFactor.Marginal> findMarginal(
            int id,
            Node node,
            VariationalPosterior approximation,
            Noise noise,
            IntFunction<VariationalFactor.Marginal> marginals) {
        return Optional.empty();
    }

    /** Standard normal cells, for a node whose prior is that of its dependents. */
    @Override
    default VariationalFactor start(Node node, Messages prior) {
        return GaussianFactor.around(node, DenseArray.zeros(node.sizes(Statistic.VALUE)), 1);
    }

    @Override
    default VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        throw new IllegalStateException(
                "Node \"" + node.name() + "\" is fitted together with its dependents, by update.");
    }
}
