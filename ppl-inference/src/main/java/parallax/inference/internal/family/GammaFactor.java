package parallax.inference.internal.family;

import java.util.Map;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.LogGamma;
import parallax.distribution.Gamma;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.numerics.internal.Vectors;

/** Independent Gamma distributions of a node's cells. */
record GammaFactor(Node node, DenseArray concentration, DenseArray mean, DenseArray logMean, double entropy)
        implements ScalableFactor {
    private static final int MAX_MEMO_SLOTS = 256;

    static GammaFactor of(Node node, DenseArray shape, DenseArray rate) {
        DenseArray mean = shape.createLike();
        DenseArray logMean = shape.createLike();
        double entropy = 0;
        // Shapes count the observed cells, so few are distinct, and the special functions cost more than the rest.
        int slotCount = Integer.highestOneBit(Math.min(MAX_MEMO_SLOTS, mean.cells.length));
        double[] shapes = Vectors.filled(slotCount, Double.NaN);
        double[] digammas = new double[slotCount];
        double[] entropies = new double[slotCount];
        for (int cell = 0; cell < mean.cells.length; cell++) {
            double a = shape.cells[cell];
            int slot = (int) (2 * a) & (slotCount - 1);
            if (a != shapes[slot]) {
                shapes[slot] = a;
                digammas[slot] = Digamma.value(a);
                entropies[slot] = a + LogGamma.value(a) - a * digammas[slot];
            }
            mean.cells[cell] = a / rate.cells[cell];
            logMean.cells[cell] = digammas[slot] - Math.log(rate.cells[cell]);
            entropy += entropies[slot];
        }
        return new GammaFactor(node, shape, mean, logMean, entropy);
    }

    @Override
    public DenseArray expected(Statistic statistic) {
        return statistic == Statistic.VALUE ? mean : logMean;
    }

    @Override
    public VariationalFactor select(int axis, int[] positions) {
        return Expectations.provisional(Map.of(Statistic.VALUE, mean, Statistic.LOG, logMean))
                .select(axis, positions);
    }

    @Override
    public Marginal marginal(Noise noise) {
        Expr shape = concentration.over(node.shape().dims());
        Expr means = mean.over(node.shape().dims());
        return new Marginal(
                Gamma.shapeRate(shape, shape.dividedBy(means)).draw(noise),
                means,
                means.square().dividedBy(shape));
    }

    @Override
    public ScalableFactor scale(double[] logFactors) {
        return new GammaFactor(
                node,
                concentration,
                mean.generate(cell -> mean.cells[cell] * Math.exp(logFactors[cell])),
                logMean.generate(cell -> logMean.cells[cell] + logFactors[cell]),
                entropy);
    }

    @Override
    public DenseArray differentiate(Statistic statistic) {
        return statistic == Statistic.VALUE ? mean : mean.map(cell -> 1);
    }
}
