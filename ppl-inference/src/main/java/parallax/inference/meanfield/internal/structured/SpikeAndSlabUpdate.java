package parallax.inference.meanfield.internal.structured;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;

/** One pass of coordinate ascent over the pairs of a {@link SpikeAndSlabFamily}. The cells of a block interact, so they go in turn. */
final class SpikeAndSlabUpdate {
    private final int blockSize;
    private final double[] linear;
    private final double[] quadratic;
    /** The present mean of each effect. */
    private final double[] effects;

    private final VariationalFactor before;
    private final SwitchFactor result;

    SpikeAndSlabUpdate(Node node, SpikeAndSlabFamily family, Elbo elbo, VariationalPosterior approximation) {
        blockSize = node.block().size();
        linear = elbo.message(node.id(), Statistic.VALUE, approximation).cells;
        DenseArray weights = elbo.message(node.id(), Statistic.SQUARE, approximation);
        quadratic = weights.broadcast(node.sizes(Statistic.SQUARE)).cells;
        effects = approximation.gaussian(node.id()).mean().cells.clone();
        before = approximation.get(family.switchId());
        // With the slabs at zero, the message holds the prior log odds and the normalising constant of the slab's
        // prior.
        Node slab = elbo.node(family.slabId());
        GaussianFactor zero = GaussianFactor.around(slab, DenseArray.zeros(slab.sizes(Statistic.VALUE)), 0);
        DenseArray logits = elbo.message(family.switchId(), Statistic.VALUE, approximation.with(slab.id(), zero));
        VariationalPosterior allOn = approximation.with(
                family.switchId(), Expectations.provisional(Map.of(Statistic.VALUE, logits.map(logit -> 1))));
        DenseArray priorLinear = elbo.message(slab.id(), Statistic.VALUE, allOn);
        DenseArray priorVariance = elbo.message(slab.id(), Statistic.SQUARE, allOn)
                .map(weight -> -0.5 / weight)
                .broadcast(priorLinear.sizes);
        result = new SwitchFactor(
                elbo.node(family.switchId()),
                logits,
                logits.createLike(),
                family.computeSwitchIndices(node, elbo),
                new SwitchFactor.Normals(priorLinear.createLike(), priorLinear.createLike()),
                new SwitchFactor.Normals(
                        priorLinear.generate(cell -> priorLinear.cells[cell] * priorVariance.cells[cell]),
                        priorVariance));
    }

    /** Moves the natural parameters the share {@code stepSize} of the way to their optimum, or all of it if they have no former value. */
    SwitchFactor run(double stepSize) {
        SwitchFactor previous = stepSize < 1 && before instanceof SwitchFactor fitted ? fitted : null;
        int[] switchIndices = result.switchIndices();
        double[] logits = result.logits().cells;
        for (int index = 0; index < blockSize; index++) {
            for (int cell = index; cell < effects.length; cell += blockSize) {
                logits[switchIndices[cell]] += updateSlab(cell, previous, stepSize);
            }
            for (int cell = index; cell < effects.length; cell += blockSize) {
                int own = switchIndices[cell];
                effects[cell] = BernoulliFamily.computeProbability(damp(own, previous, stepSize))
                        * result.on().mean().cells[cell];
            }
        }
        Arrays.setAll(logits, own -> damp(own, previous, stepSize));
        Arrays.setAll(result.inclusion().cells, own -> BernoulliFamily.computeProbability(logits[own]));
        return result;
    }

    private double damp(int switchIndex, @Nullable SwitchFactor previous, double stepSize) {
        double logit = result.logits().cells[switchIndex];
        return previous == null ? logit : stepSize * logit + (1 - stepSize) * previous.logits().cells[switchIndex];
    }

    /** Sets the slab given that its switch is on, and returns what that adds to the ELBO. */
    private double updateSlab(int cell, @Nullable SwitchFactor previous, double stepSize) {
        int index = cell % blockSize;
        int first = cell - index;
        double priorMean = result.off().mean().cells[cell];
        double priorVariance = result.off().variance().cells[cell];
        double precision = 1 / priorVariance - 2 * quadratic[cell * blockSize + index];
        double shift = priorMean / priorVariance + linear[cell];
        for (int other = 0; other < blockSize; other++) {
            double weight = quadratic[cell * blockSize + other] + quadratic[(first + other) * blockSize + index];
            shift += other == index ? 0 : weight * effects[first + other];
        }
        double variance = 1 / precision;
        double mean = shift * variance;
        if (previous != null) {
            double retained = (1 - stepSize) / previous.on().variance().cells[cell];
            variance = 1 / (stepSize * precision + retained);
            mean = (stepSize * shift + retained * previous.on().mean().cells[cell]) * variance;
        }
        result.on().mean().cells[cell] = mean;
        result.on().variance().cells[cell] = variance;
        return shift * mean
                - precision * (mean * mean + variance) / 2
                + result.on().computeEntropy(cell);
    }
}
