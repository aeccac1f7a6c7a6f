package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import parallax.distribution.Gamma;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.internal.covariance.DenseCovariances;
import parallax.inference.internal.covariance.FactoredCovariances;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.move.Initializer;
import parallax.model.Model;
import parallax.tensor.Dim;

class SeparableWeightsTest {
    /** Weights for each column and for each row, so that the loadings and the scores both have factored covariances. */
    private static Model createModel(Random random) {
        Dim row = Dim.of("row", 10 + random.nextInt(20));
        Dim column = Dim.of("column", 10 + random.nextInt(20));
        Dim factor = Dim.of("factor", 2 + random.nextInt(4));
        Expr table = Examples.normal(random, row, column);
        return Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), row, factor);
            Expr w = m.sample(
                    "W", Normal.meanPrecision(0, m.sample("alpha", Gamma.shapeRate(2, 2), factor)), column, factor);
            Expr precision = m.sample("tau", Gamma.shapeRate(2, 1), column)
                    .times(m.sample("weight", Gamma.shapeRate(2, 1), row));
            m.observe("y", Normal.meanPrecision(z.dot(w, factor), precision), table);
        });
    }

    @Property(tries = 20, seed = "1")
    void factoredCovariancesEqualDenseOnes(@ForAll long seed) {
        Initializer.Start initial = Examples.createStart(createModel(new Random(seed)), seed);
        Elbo elbo = initial.elbo();
        VariationalPosterior start = initial.approximation();
        VariationalPosterior factored = elbo.update(elbo.schedule(), start);
        VariationalPosterior dense = start;
        for (Node node : elbo.schedule()) {
            VariationalPosterior given = dense;
            dense = dense.with(
                    node.id(),
                    node.family()
                            .fit(node, statistic -> elbo.message(node.id(), statistic, given), given.get(node.id())));
        }

        assertThat(elbo.value(factored)).isCloseTo(elbo.value(dense), within(1e-8));
        for (Node node : elbo.nodes(GaussianFamily.class)) {
            GaussianFactor actual = factored.gaussian(node.id());
            GaussianFactor expected = dense.gaussian(node.id());
            Noise noise = Noise.of("noise", node.shape());
            assertThat(actual.covariances()).isInstanceOf(FactoredCovariances.class);
            assertThat(expected.covariances()).isInstanceOf(DenseCovariances.class);
            assertThat(actual.mean().cells).containsExactly(expected.mean().cells, within(1e-9));
            assertThat(actual.covariance().cells).containsExactly(expected.covariance().cells, within(1e-9));
            assertThat(actual.marginal(noise)
                            .variance()
                            .value()
                            .arranged(node.shape())
                            .toArray())
                    .containsExactly(
                            expected.marginal(noise)
                                    .variance()
                                    .value()
                                    .arranged(node.shape())
                                    .toArray(),
                            within(1e-9));
        }
    }
}
