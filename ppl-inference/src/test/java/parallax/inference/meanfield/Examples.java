package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.function.UnaryOperator;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.InitStrategy;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.formulation.Formulation;
import parallax.inference.meanfield.internal.move.BilinearProduct;
import parallax.inference.meanfield.internal.move.FactorProduct;
import parallax.inference.meanfield.internal.move.InitialValues;
import parallax.inference.meanfield.internal.move.Initializer;
import parallax.internal.structure.ModelStructure;
import parallax.model.Model;
import parallax.numerics.RandomStreams;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Data and models that several tests share. */
final class Examples {
    private Examples() {}

    static Expr normal(Random random, Dim... dims) {
        return Expr.of(Tensor.generate(Shape.of(dims), cell -> random.nextGaussian()));
    }

    static Expr withMissingCells(Expr data, double share, Random random) {
        return Expr.of(data.value().map(cell -> random.nextDouble() < share ? Double.NaN : cell));
    }

    /** A table of this rank, plus noise. */
    static Expr table(Random random, Expr scores, Dim factor, Dim column, double sd) {
        Dim row = scores.shape().get(0);
        return scores.dot(normal(random, column, factor), factor)
                .plus(normal(random, row, column).times(sd));
    }

    /** Bayesian PCA (Bishop 1999). */
    static Model pca(Expr table, int factors, double vagueness) {
        Dim row = table.shape().get(0);
        Dim column = table.shape().get(1);
        return Model.of(m -> {
            Dim factor = m.dim("factor", factors);
            Expr z = m.sample("z", Normal.standard(), row, factor);
            Expr alpha = m.sample("alpha", Gamma.shapeRate(vagueness, vagueness), factor);
            Expr w = m.sample("W", Normal.meanPrecision(0, alpha), column, factor);
            Expr mu = m.sample("mu", Normal.meanSd(0, 10), column);
            Expr tau = m.sample("tau", Gamma.shapeRate(vagueness, vagueness));
            m.observe("y", Normal.meanPrecision(z.dot(w, factor).plus(mu), tau), table);
        });
    }

    static Initializer.Start createStart(Model model, long seed) {
        ModelStructure structure = ModelStructure.of(model.trace());
        Formulation formulation = Formulation.of(structure);
        Elbo elbo = formulation.createElbo(UnaryOperator.identity());
        InitialValues none = new InitialValues(model.trace(), formulation, elbo.nodes(), InitStrategy.pilot());
        return Initializer.createStart(
                elbo, FactorProduct.findAll(elbo, BilinearProduct.in(elbo, structure)), none, RandomStreams.of(seed));
    }

    static void assertClose(Tensor actual, Expr expected, double tolerance) {
        assertThat(actual.toArray())
                .containsExactly(expected.value().arranged(actual.shape()).toArray(), within(tolerance));
    }

    static MeanFieldRun run(Posterior posterior) {
        return (MeanFieldRun) posterior.run();
    }

    static void assertNeverFalls(Posterior posterior) {
        double[] trace = run(posterior).elboTrace().toArray();
        for (int i = 1; i < trace.length; i++) {
            assertThat(trace[i]).isGreaterThanOrEqualTo(trace[i - 1] - 1e-9 * (1 + Math.abs(trace[i])));
        }
    }
}
