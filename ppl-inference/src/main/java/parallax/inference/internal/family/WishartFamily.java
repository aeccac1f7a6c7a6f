package parallax.inference.internal.family;

import java.util.Map;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.LogGamma;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.tensor.Dim;

/** Wishart distributions of the matrix in a node's block. */
public record WishartFamily() implements Family {
    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE || statistic == Statistic.LOG;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        Dim dim = node.block().get(0);
        int p = dim.size();
        DenseArray df = messages.to(Statistic.LOG).map(weight -> 2 * weight + p + 1);
        DenseArray scale = messages.to(Statistic.VALUE);
        DenseArray logDeterminant = df.createLike();
        BatchedMatrices.Inverter inverter = new BatchedMatrices.Inverter(p);
        double entropy = 0;
        for (int cell = 0; cell < df.cells.length; cell++) {
            double half = df.cells[cell] / 2;
            double logScale = inverter.invertWeights(scale.cells, cell * p * p) + p * Math.log(2);
            double expectedLog = logScale;
            entropy += half * (logScale + p) + p * (p - 1.0) / 4 * Math.log(Math.PI);
            for (int i = 0; i < p; i++) {
                expectedLog += Digamma.value(half - i / 2.0);
                entropy += LogGamma.value(half - i / 2.0);
            }
            entropy -= (half - (p + 1) / 2.0) * expectedLog;
            logDeterminant.cells[cell] = expectedLog;
        }
        DenseArray mean = scale.generate(cell -> scale.cells[cell] * df.cells[cell / (p * p)]);
        return new Expectations(Map.of(Statistic.VALUE, mean, Statistic.LOG, logDeterminant), entropy, noise -> {
            Expr nu = df.over(node.plates().dims());
            Expr s = scale.over(node.shape().dims());
            Expr diagonal = LinearAlgebra.diagonal(s, dim);
            Expr variance = s.square().plus(diagonal.times(diagonal.rename(dim, dim.twin())));
            return new VariationalFactor.Marginal(
                    Wishart.dfScale(nu, s, dim).draw(noise), s.times(nu), variance.times(nu));
        });
    }
}
