package parallax.inference.meanfield.internal.structured;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import parallax.distribution.Noise;
import parallax.graph.Indexing;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/**
 * The family of an effect, the product of a switch and its slab, under q(switch) q(slab | switch) (Titsias and Lázaro-Gredilla 2011).
 * A slab whose switch is off follows its prior exactly, and drops out of the ELBO. So a switch is judged by its Bayes factor, and
 * the precision of the slabs is learnt from those that are on.
 *
 * @param switchId the node of the switches, which has no block. It may lack plates of the effect, whose cells then share a switch
 * @param slabId the node of the slabs given that they are on, which has the effect's shape and no block. Only its prior uses it,
 *     weighted by the switches
 */
public record SpikeAndSlabFamily(int switchId, int slabId) implements JointFamily, GaussianMomentsFamily {
    @Override
    public String describe(Node node, Elbo elbo) {
        return "kept each switch of \"" + elbo.node(switchId).name() + "\" together with its slab in \""
                + elbo.node(slabId).name() + '"';
    }

    @Override
    public List<Integer> getDependents() {
        return List.of(switchId, slabId);
    }

    @Override
    public VariationalPosterior update(Node node, Elbo elbo, VariationalPosterior approximation, double stepSize) {
        SpikeAndSlabUpdate update = new SpikeAndSlabUpdate(node, this, elbo, approximation);
        SwitchFactor switches = update.run(stepSize);
        return approximation
                .with(switchId, switches)
                .with(slabId, switches.computeSlab(elbo.node(slabId)))
                .with(node.id(), switches.computeEffect(node));
    }

    @Override
    public VariationalPosterior initialize(Node node, Elbo elbo, VariationalPosterior approximation) {
        DenseArray inclusion = expandSwitches(node, elbo, approximation);
        GaussianFactor slab = approximation.gaussian(slabId);
        DenseArray mean = inclusion.generate(cell -> inclusion.cells[cell] * slab.mean().cells[cell]);
        return approximation.with(
                node.id(), GaussianFactor.around(node, mean, Vectors.maxAbs(slab.covariance().cells)));
    }

    /** The slabs take the moments of the effect, which gives their precisions a scale. The switches stay. */
    @Override
    public VariationalPosterior propagate(Node node, Elbo elbo, VariationalPosterior approximation) {
        GaussianFactor effect = approximation.gaussian(node.id());
        return approximation.with(
                slabId, new GaussianFactor(elbo.node(slabId), effect.mean(), effect.computeVariances(), Double.NaN));
    }

    @Override
    public Optional<VariationalFactor.Marginal> findMarginal(
            int id,
            Node node,
            VariationalPosterior approximation,
            Noise noise,
            IntFunction<VariationalFactor.Marginal> marginals) {
        if (id != slabId) {
            return Optional.empty();
        }
        return Optional.of(((SwitchFactor) approximation.get(switchId))
                .computeSlabMarginal(node.shape(), marginals.apply(switchId), noise));
    }

    @Override
    public double[] countCells(Node node, Dim dim, Elbo elbo, VariationalPosterior approximation) {
        return expandSwitches(node, elbo, approximation)
                .sumByIndex(node.shape().dims().indexOf(dim));
    }

    /** The probability that each cell of the effect is on. */
    private DenseArray expandSwitches(Node node, Elbo elbo, VariationalPosterior approximation) {
        double[] inclusion = approximation.get(switchId).expected(Statistic.VALUE).cells;
        int[] switchIndices = computeSwitchIndices(node, elbo);
        return DenseArray.zeros(node.sizes(Statistic.VALUE)).generate(cell -> inclusion[switchIndices[cell]]);
    }

    /** The approximation with each switch at the highest {@code inclusion} of its cells, and with the priors of switches and slabs refitted. */
    public VariationalPosterior assignSwitches(
            Node node, DenseArray inclusion, Elbo elbo, VariationalPosterior approximation) {
        DenseArray switches = DenseArray.zeros(elbo.node(switchId).sizes(Statistic.VALUE));
        int[] switchIndices = computeSwitchIndices(node, elbo);
        for (int cell = 0; cell < switchIndices.length; cell++) {
            switches.cells[switchIndices[cell]] = Math.max(switches.cells[switchIndices[cell]], inclusion.cells[cell]);
        }
        return updatePriors(
                elbo, approximation.with(switchId, Expectations.provisional(Map.of(Statistic.VALUE, switches))));
    }

    /** Updates the parameters of the priors of the switches and the slabs. */
    public VariationalPosterior updatePriors(Elbo elbo, VariationalPosterior approximation) {
        return elbo.update(
                elbo.schedule().stream()
                        .filter(other ->
                                elbo.termsOf(switchId).stream().anyMatch(term -> term.positionOf(other.id()) >= 0))
                        .toList(),
                approximation);
    }

    /** The index of the switch of each cell of the effect. */
    int[] computeSwitchIndices(Node node, Elbo elbo) {
        Tensor indices =
                Indexing.flatIndex(0, elbo.node(switchId).shape()).value().arranged(node.shape());
        return Arrays.stream(indices.sharedCells())
                .mapToInt(index -> (int) index)
                .toArray();
    }
}
