package parallax.inference.meanfield.internal.structured;

import java.util.Arrays;
import java.util.Map;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.rewrite.internal.eliminate.Marginal;
import parallax.tensor.Shape;

/**
 * The joint distribution of switches and their slabs, which serves as the variational factor of the switches.
 *
 * @param logits the log odds of each switch
 * @param switchIndices the index of the switch of each slab
 * @param on the slabs whose switch is on
 * @param off their prior at the mean of its precision, which draws of the other slabs follow
 */
@SuppressWarnings("ArrayRecordComponent") // Never leaves the package, and is never compared.
record SwitchFactor(Node node, DenseArray logits, DenseArray inclusion, int[] switchIndices, Normals on, Normals off)
        implements VariationalFactor {
    /** Independent normal distributions. */
    record Normals(DenseArray mean, DenseArray variance) {
        double computeEntropy(int cell) {
            return (Math.log(variance.cells[cell]) + 1 + Normal.LOG_TWO_PI) / 2;
        }

        Marginal computeMarginal(Shape shape, Noise noise) {
            Expr means = mean.over(shape.dims());
            Expr variances = variance.over(shape.dims());
            return new Marginal(means.plus(variances.sqrt().times(noise.normal())), means, variances);
        }
    }

    @Override
    public DenseArray expected(Statistic statistic) {
        return inclusion;
    }

    @Override
    public double entropy() {
        return Arrays.stream(logits.cells).map(BernoulliFamily::computeEntropy).sum();
    }

    @Override
    public VariationalFactor select(int axis, int[] positions) {
        return Expectations.provisional(Map.of(Statistic.VALUE, inclusion.select(axis, positions)));
    }

    @Override
    public Marginal marginal(Noise noise) {
        return BernoulliFamily.createMarginal(inclusion.over(node.shape().dims()), noise);
    }

    /** The slabs given that they are on, with their entropy weighted by the probability of that. */
    GaussianFactor computeSlab(Node slab) {
        double entropy = 0;
        for (int cell = 0; cell < switchIndices.length; cell++) {
            entropy += inclusion.cells[switchIndices[cell]] * on.computeEntropy(cell);
        }
        return new GaussianFactor(slab, on.mean, on.variance, entropy);
    }

    /** The moments of each switch times its slab. The other two nodes hold all of the entropy. */
    GaussianFactor computeEffect(Node effect) {
        int k = effect.block().size();
        DenseArray mean = on.mean.createLike();
        DenseArray covariance = DenseArray.zeros(effect.sizes(Statistic.SQUARE));
        for (int cell = 0; cell < mean.cells.length; cell++) {
            double p = inclusion.cells[switchIndices[cell]];
            double slab = on.mean.cells[cell];
            mean.cells[cell] = p * slab;
            covariance.cells[cell * k + cell % k] = p * (on.variance.cells[cell] + (1 - p) * slab * slab);
        }
        return new GaussianFactor(effect, mean, covariance, 0);
    }

    /** The slabs over {@code shape}, whose draws follow those of the {@code switches}. */
    Marginal computeSlabMarginal(Shape shape, Marginal switches, Noise noise) {
        Marginal ifOn = on.computeMarginal(shape, noise);
        Marginal ifOff = off.computeMarginal(shape, noise);
        Expr p = switches.mean();
        Expr difference = ifOn.mean().minus(ifOff.mean());
        return new Marginal(
                Expr.where(switches.draw(), ifOn.draw(), ifOff.draw()),
                ifOff.mean().plus(p.times(difference)),
                p.times(ifOn.variance())
                        .plus(p.complement().times(ifOff.variance()))
                        .plus(switches.variance().times(difference.square())));
    }
}
