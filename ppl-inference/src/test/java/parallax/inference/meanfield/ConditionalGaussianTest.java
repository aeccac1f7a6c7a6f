package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.assertClose;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class ConditionalGaussianTest {
    /** With known parameters the rows are independent, and the posterior is in the family. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void isExactForIndependentRows(boolean isBernoulli) {
        Dim row = Dim.of("row", 4);
        Dim cluster = Dim.of("cluster", 2);
        Expr y = Expr.of(new double[] {-1, 0.5, 2, 4}, row);
        Expr weights = Expr.of(new double[] {0.6, 0.4}, cluster);
        Expr slopes = Expr.of(new double[] {0.5, -2}, cluster);
        Expr centres = Expr.of(new double[] {0, 3}, cluster);
        Posterior posterior = MeanField.defaults().draws(20_000).fit(Model.of(m -> {
            Expr member = m.sample(
                    "member",
                    isBernoulli ? Bernoulli.probability(0.4) : Categorical.probabilities(weights, cluster),
                    row);
            Expr z = m.sample("z", Normal.standard(), row);
            m.observe(
                    "y",
                    Normal.meanSd(z.times(slopes.take(cluster, member)).plus(centres.take(cluster, member)), 1),
                    y);
            m.deterministic("product", z.times(member));
        }));
        Expr variances = slopes.square().plus(1);
        Expr logJoint = Normal.meanVariance(centres, variances).logDensity(y).plus(weights.log());
        Expr shares = logJoint.softmax(cluster);
        Expr means = y.minus(centres).times(slopes).dividedBy(variances);
        Expr mean = shares.dot(means, cluster);
        assertThat(run(posterior).elbo())
                .isCloseTo(logJoint.logSumExp(cluster).sum().value().get(), within(1e-9));
        assertClose(posterior.mean("member"), shares.at(cluster, 1), 1e-9);
        assertClose(posterior.mean("z"), mean, 1e-9);
        assertClose(
                posterior.variance("z"),
                shares.dot(means.square().plus(variances.reciprocal()), cluster).minus(mean.square()),
                1e-9);
        // Each sd is under 1, so four standard errors are under 0.03.
        assertClose(posterior.mean("product"), shares.times(means).at(cluster, 1), 0.03);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 0.1"})
    void recoversAMixtureOfFactorAnalysers(long seed, double missingShare) {
        Random random = new Random(seed);
        Dim row = Dim.of("row", 150);
        Dim cluster = Dim.of("cluster", 3);
        Dim factor = Dim.of("factor", 2);
        Dim feature = Dim.of("feature", 8);
        Expr label = Expr.of(Tensor.generate(Shape.of(row), index -> index % 3));
        Expr y = normal(random, row, factor)
                .dot(normal(random, cluster, feature, factor).take(cluster, label), factor)
                .plus(normal(random, cluster, feature).times(2).take(cluster, label))
                .plus(normal(random, row, feature).times(0.5));
        Posterior posterior = MeanField.defaults().tolerance(1e-6).fit(Model.of(m -> {
            Expr member = m.sample(
                    "member",
                    Categorical.probabilities(m.sample("pi", Dirichlet.concentration(2, cluster)), cluster),
                    row);
            Expr w = m.sample("W", Normal.standard(), cluster, feature, factor);
            Expr mu = m.sample("mu", Normal.meanSd(0, 3), cluster, feature);
            Expr mean = m.sample("z", Normal.standard(), row, factor)
                    .dot(w.take(cluster, member), factor)
                    .plus(mu.take(cluster, member));
            m.observe(
                    "y",
                    Normal.meanPrecision(mean, m.sample("tau", Gamma.shapeRate(1, 1))),
                    Examples.withMissingCells(y, missingShare, random));
        }));
        // About 750 degrees of freedom give tau a standard error of 0.2.
        assertThat(posterior.mean("tau").get()).isCloseTo(4, within(0.6));
        assertClose(posterior.mean("pi"), Expr.of(1 / 3.0), 0.02);
        assertNeverFalls(posterior);
    }
}
