package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.normal;

import java.util.Map;
import java.util.Random;
import java.util.function.DoubleFunction;
import org.apache.commons.math3.distribution.MultivariateNormalDistribution;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Binomial;
import parallax.distribution.Categorical;
import parallax.distribution.ChiSquared;
import parallax.distribution.Dirichlet;
import parallax.distribution.Distribution;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.LogNormal;
import parallax.distribution.Mixture;
import parallax.distribution.Multinomial;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.Pareto;
import parallax.distribution.Poisson;
import parallax.distribution.Uniform;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.LinearAlgebra;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.model.Site;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Where the posterior is in the approximating family, the ELBO is the log evidence. */
class EvidenceTest {
    private static final Dim ROW = Dim.of("row", 12);
    private static final Dim THREE = Dim.of("j", 3);

    private final Random random = new Random(1);

    private static double elbo(Model model) {
        return Examples.run(MeanField.defaults().fit(model)).elbo();
    }

    /** Bayes's rule at any one point: the evidence is the joint density over the posterior density. */
    private static void assertEvidence(Model model, Distribution posterior, Expr point) {
        Site site = model.trace().sites(Site.Latent.class).get(0);
        double joint = Graphs.substitute(model.trace().logJoint(), Map.of(site.value(), point))
                .value()
                .get();
        assertThat(elbo(model))
                .isCloseTo(joint - posterior.logDensity(point).sum().value().get(), within(1e-8));
    }

    private static double denseEvidence(Expr y, Expr covariance) {
        double[][] matrix = covariance.value().toMatrix(Shape.of(ROW)).get2DData();
        return Math.log(new MultivariateNormalDistribution(new double[ROW.size()], matrix)
                .density(y.value().toArray()));
    }

    @Test
    void regressionWithKnownNoise() {
        Expr x = normal(random, ROW, THREE);
        Expr y = normal(random, ROW);
        Model model = Model.of(m ->
                m.observe("y", Normal.meanSd(x.dot(m.sample("b", Normal.meanSd(0, 2), THREE), THREE), 0.5), y));
        Expr covariance = LinearAlgebra.gram(x, ROW, THREE)
                .times(4)
                .plus(LinearAlgebra.identity(ROW).times(0.25));
        assertThat(elbo(model)).isCloseTo(denseEvidence(y, covariance), within(1e-8));
    }

    @Test
    void groupEffects() {
        Expr group = Expr.of(Tensor.generate(Shape.of(ROW), i -> i * i % 3));
        Expr y = normal(random, ROW);
        Model model = Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("a", Normal.standard(), THREE).take(THREE, group), 1), y));
        Expr covariance = group.equalTo(group.rename(ROW, ROW.twin())).plus(LinearAlgebra.identity(ROW));
        assertThat(elbo(model)).isCloseTo(denseEvidence(y, covariance), within(1e-8));
    }

    @Test
    void differencesOfNeighbours() {
        Dim time = Dim.of("time", 13);
        Expr y = normal(random, ROW);
        Model model = Model.of(m -> {
            Expr x = m.sample("x", Normal.standard(), time);
            m.observe("y", Normal.meanSd(x.slice(time, 1, ROW).minus(x.slice(time, 0, ROW)), 1), y);
        });
        Expr neighbours = Expr.index(ROW).minus(Expr.index(ROW.twin())).abs().equalTo(1);
        assertThat(elbo(model))
                .isCloseTo(denseEvidence(y, LinearAlgebra.identity(ROW).times(3).minus(neighbours)), within(1e-8));
    }

    @Test
    void aMeanFarFromZeroCostsNoPrecision() {
        Expr noise = normal(random, ROW);
        DoubleFunction<Model> at = level -> Model.of(m ->
                m.observe("y", Normal.meanSd(m.sample("mu", Normal.meanSd(level, 1)), 1), noise.plus(level)));
        assertThat(elbo(at.apply(1e8)))
                .isCloseTo(denseEvidence(noise, LinearAlgebra.identity(ROW).plus(1)), within(1e-6));
        assertThat(MeanField.defaults().fit(at.apply(1e8)).mean("mu").get() - 1e8)
                .isCloseTo(noise.sum().value().get() / 13, within(1e-6));
    }

    @Test
    void precisionsWithMissingCellsAndWeights() {
        Expr y = Examples.withMissingCells(normal(random, ROW, THREE), 0.3, random);
        Expr present = y.equalTo(y);
        Model model = Model.of(m -> m.scale(Expr.of(2))
                .observe(
                        "y",
                        Normal.meanSd(
                                0,
                                m.sample("tau", Gamma.shapeRate(2, 3), THREE)
                                        .pow(-0.5)
                                        .times(2)),
                        y));
        assertEvidence(
                model,
                Gamma.shapeRate(
                        present.sum(ROW).plus(2),
                        y.square().onlyWhere(present).sum(ROW).dividedBy(4).plus(3)),
                Expr.fill(0.7, Shape.of(THREE)));
    }

    @Test
    void coins() {
        Expr heads = Expr.of(new double[] {1, 0, 1, 1, Double.NaN}, Dim.of("toss", 5));
        Model model = Model.of(m -> {
            Expr p = m.sample("p", Beta.shapes(2, 3));
            m.observe("heads", Bernoulli.probability(p), heads);
            m.observe("tails", Binomial.trialsProbability(10, p.complement()), 4);
        });
        assertEvidence(model, Beta.shapes(11, 8), Expr.of(0.3));
    }

    @Test
    void countsAndWaitingTimes() {
        Model model = Model.of(m -> {
            Expr rate = m.sample("rate", Gamma.shapeRate(2, 1));
            m.observe(
                    "counts",
                    Poisson.rate(rate.times(Expr.of(new double[] {1, 2, 4}, THREE))),
                    new int[] {0, 3, 9},
                    THREE);
            m.observe("wait", Exponential.rate(rate), 0.5);
            m.observe("size", Gamma.shapeRate(3, rate), 1.5);
        });
        assertEvidence(model, Gamma.shapeRate(18, 10), Expr.of(1.3));
    }

    @Test
    void categories() {
        Model model = Model.of(m -> m.observe(
                "y",
                Categorical.probabilities(m.sample("p", Dirichlet.concentration(0.5, THREE)), THREE),
                new int[] {0, 2, 2, 2},
                Dim.of("row", 4)));
        assertEvidence(
                model,
                Dirichlet.concentration(Expr.of(new double[] {1.5, 0.5, 3.5}, THREE), THREE),
                Expr.of(new double[] {0.2, 0.3, 0.5}, THREE));
    }

    @Test
    void likelihoodsWithoutCodeInTheEngine() {
        Expr counts = Expr.of(new double[] {2, 0, 5}, THREE);
        assertEvidence(
                Model.of(m -> m.observe(
                        "y",
                        Multinomial.trialsProbabilities(7, m.sample("p", Dirichlet.concentration(2, THREE)), THREE),
                        counts)),
                Dirichlet.concentration(counts.plus(2), THREE),
                Expr.of(new double[] {0.2, 0.3, 0.5}, THREE));
        assertEvidence(
                Model.of(m -> m.observe(
                        "y", NegativeBinomial.successesProbability(2, m.sample("p", Uniform.between(0, 1))), counts)),
                Beta.shapes(7, 8),
                Expr.of(0.3));
        assertEvidence(
                Model.of(m ->
                        m.observe("y", Pareto.minimumShape(1, m.sample("shape", ChiSquared.df(4))), counts.exp())),
                Gamma.shapeRate(5, 7.5),
                Expr.of(0.3));
        assertEvidence(
                Model.of(m -> m.observe("y", LogNormal.logMeanSd(m.sample("mu", Normal.standard()), 1), counts.exp())),
                Normal.meanSd(7.0 / 4, 0.5),
                Expr.of(0.3));
        assertEvidence(
                Model.of(m -> m.observe("y", Poisson.rate(m.sample("rate", Flat.positive())), counts)),
                Gamma.shapeRate(8, 3),
                Expr.of(0.3));
    }

    @Test
    void extremeParametersKeepTheirDigits() {
        Model huge = Model.of(m -> {
            m.observe("y", Poisson.rate(m.sample("rate", Gamma.shapeRate(3e6, 1))), 2e6);
            m.observe("heads", Binomial.trialsProbability(4e6, m.sample("p", Beta.shapes(2e6, 2e6))), 3e6);
        });
        Posterior posterior = MeanField.defaults().fit(huge);
        assertThat(posterior.mean("rate").get()).isCloseTo(2.5e6, within(1e-6));
        assertThat(posterior.mean("p").get()).isCloseTo(5.0 / 8, within(1e-12));
        Model tiny = Model.of(m -> m.sample("tau", Gamma.shapeRate(1e-20, 1e-20)));
        assertThat(MeanField.defaults().fit(tiny).mean("tau").get()).isCloseTo(1, within(1e-12));
    }

    @Test
    void impossibleOutcomesHaveNoProbability() {
        Dim two = Dim.of("component", 2);
        Expr y = Expr.of(new double[] {0.5, 0.7, 2.5}, THREE);
        Model uniforms = Model.of(m -> m.observe(
                "y",
                Mixture.of(
                        Categorical.probabilities(m.sample("p", Dirichlet.concentration(1, two)), two),
                        Uniform.between(
                                Expr.index(two).times(2),
                                Expr.index(two).times(2).plus(1))),
                y));
        assertEvidence(
                uniforms,
                Dirichlet.concentration(Expr.of(new double[] {3, 2}, two), two),
                Expr.of(new double[] {0.4, 0.6}, two));
        Model certain = Model.of(m -> {
            m.sample("c", Categorical.probabilities(Expr.index(two), two));
            m.sample("on", Bernoulli.probability(0));
            m.sample("count", Poisson.rate(0));
        });
        assertThat(elbo(certain)).isCloseTo(0, within(1e-12));
    }

    @Test
    void aKnownCovarianceMatrix() {
        Expr y = normal(random, ROW);
        Expr covariance = LinearAlgebra.identity(ROW).plus(0.3);
        Model model = Model.of(m -> {
            Expr x = m.sample("x", MultivariateNormal.meanCovariance(0, covariance, ROW));
            m.observe("y", MultivariateNormal.meanPrecision(x, LinearAlgebra.inverse(covariance, ROW), ROW), y);
        });
        assertThat(elbo(model)).isCloseTo(denseEvidence(y, covariance.times(2)), within(1e-8));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aPrecisionMatrix(int size) {
        Dim dim = Dim.of("j", size);
        Expr y = normal(random, ROW, dim);
        Expr scale = LinearAlgebra.identity(dim).plus(0.2);
        Model model = Model.of(m -> m.observe(
                "y",
                MultivariateNormal.meanPrecision(Expr.of(0), m.sample("P", Wishart.dfScale(5, scale, dim)), dim),
                y));
        Expr rate = LinearAlgebra.inverse(scale, dim).plus(LinearAlgebra.gram(y, dim, ROW));
        assertEvidence(model, Wishart.dfScale(17, LinearAlgebra.inverse(rate, dim), dim), scale);
    }

    @Test
    void hiddenChoicesWithKnownComponents() {
        Expr y = normal(random, ROW).times(2);
        Expr means = Expr.of(new double[] {-2, 0, 3}, THREE);
        Expr sds = Expr.of(new double[] {1, 0.5, 2}, THREE);
        Categorical mixing = Categorical.probabilities(Expr.of(new double[] {0.2, 0.5, 0.3}, THREE), THREE);
        Model summed = Model.of(m -> m.observe("y", Mixture.of(mixing, Normal.meanSd(means, sds)), y));
        Model explicit = Model.of(m -> {
            Expr c = m.sample("c", mixing, ROW);
            m.observe("y", Normal.meanSd(means.take(THREE, c), sds.take(THREE, c)), y);
        });
        double evidence = summed.trace().logJoint().value().get();
        assertThat(elbo(summed)).isCloseTo(evidence, within(1e-8));
        assertThat(elbo(explicit)).isCloseTo(evidence, within(1e-8));
    }

    private static Model createWeightedMixture(Expr y, Expr weight) {
        return Model.of(m -> {
            ModelBuilder rows = m.scale(weight);
            Expr choice = rows.sample(
                    "c", Categorical.probabilities(Expr.of(new double[] {0.2, 0.5, 0.3}, THREE), THREE), ROW);
            rows.observe(
                    "y", Normal.meanSd(Expr.of(new double[] {-1, 0, 1}, THREE).take(THREE, choice), 1), y);
        });
    }

    @Test
    void aWeightOnARowAndItsLatentIsAFrequency() {
        Expr y = normal(random, ROW);

        assertThat(elbo(createWeightedMixture(y, Expr.of(4))))
                .isCloseTo(4 * elbo(createWeightedMixture(y, Expr.of(1))), within(1e-8));
        assertThatThrownBy(() -> elbo(createWeightedMixture(y, Expr.index(ROW).plus(1))))
                .hasMessageContaining("frequency weights");
    }

    @Test
    void switchesAndUnobservedCounts() {
        Model model = Model.of(m -> {
            Expr on = m.sample("on", Bernoulli.probability(0.3));
            m.sample("n", Poisson.rate(4));
            m.observe("y", Normal.meanSd(on.times(2), Expr.where(on, Expr.of(3), Expr.of(1))), 1.5);
        });
        double on = 0.3 * Math.exp(-0.25 / 18) / 3;
        double off = 0.7 * Math.exp(-2.25 / 2);
        assertThat(elbo(model)).isCloseTo(Math.log(on + off) - Normal.LOG_TWO_PI / 2, within(1e-8));
        Posterior posterior = MeanField.defaults().fit(model);
        assertThat(posterior.mean("on").get()).isCloseTo(on / (on + off), within(1e-9));
        assertThat(posterior.mean("n").get()).isCloseTo(4, within(1e-9));
    }
}
