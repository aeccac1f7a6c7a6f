package parallax.inference.meanfield.internal.elbo;

import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;

/** The family of a dependent that is only an array of numbers, which its {@link JointFamily} computes. */
public record AuxiliaryFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        throw new IllegalStateException("Node \"" + node.name() + "\" is set by the update of its owner.");
    }
}
