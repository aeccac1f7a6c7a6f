package outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.numbers.gamma.LogGamma;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.Gamma;
import parallax.distribution.Geometric;
import parallax.distribution.Noise;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.inference.meanfield.MeanField;
import parallax.inference.meanfield.MeanFieldRun;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/** Distributions that a user defines are conjugate through their densities alone. */
class ConjugateExtensionTest {
    private static final Dim ROW = Dim.of("row", 6);
    private static final double[] VALUES = {0.4, 1.7, 0.9, 2.5, 1.1};
    private static final Expr DATA = Expr.of(new double[] {0.4, 1.7, Double.NaN, 0.9, 2.5, 1.1}, ROW);

    record Rayleigh(Expr scale) implements Distribution {
        @Override
        public Support support() {
            return Support.positive();
        }

        @Override
        public List<Parameter> parameters() {
            return List.of(Parameter.positive("scale", scale));
        }

        @Override
        public Expr logDensity(Expr x) {
            return x.log()
                    .minus(scale.log().times(2))
                    .minus(x.dividedBy(scale).square().times(0.5));
        }

        @Override
        public Expr draw(Noise noise) {
            return noise.exponential().times(2).sqrt().times(scale);
        }
    }

    /** The density exponent x^(exponent - 1) between 0 and 1. */
    record PowerLaw(Expr exponent) implements Distribution {
        @Override
        public Support support() {
            return Support.unitInterval().withoutBounds();
        }

        @Override
        public List<Parameter> parameters() {
            return List.of(Parameter.positive("exponent", exponent));
        }

        @Override
        public Expr logDensity(Expr x) {
            return exponent.log().plus(exponent.minus(1).times(x.log()));
        }

        @Override
        public Expr draw(Noise noise) {
            return noise.uniform().pow(exponent.reciprocal());
        }
    }

    private static double getElbo(Posterior posterior) {
        return ((MeanFieldRun) posterior.run()).elbo();
    }

    @Test
    void aNewLikelihoodGivesTheExactPosteriorAndEvidence() {
        Posterior posterior = MeanField.defaults()
                .fit(Model.of(m -> m.observe(
                        "y",
                        new Rayleigh(
                                m.sample("precision", Gamma.shapeRate(2, 3)).pow(-0.5)),
                        DATA)));
        double shape = 2 + VALUES.length;
        double rate = 3 + Arrays.stream(VALUES).map(x -> x * x / 2).sum();
        double logEvidence = Arrays.stream(VALUES).map(Math::log).sum()
                + 2 * Math.log(3)
                - LogGamma.value(2)
                + LogGamma.value(shape)
                - shape * Math.log(rate);
        assertThat(posterior.mean("precision").get()).isCloseTo(shape / rate, within(1e-10));
        assertThat(posterior.variance("precision").get()).isCloseTo(shape / rate / rate, within(1e-10));
        assertThat(getElbo(posterior)).isCloseTo(logEvidence, within(1e-10));
    }

    @Test
    void aNewPriorGivesTheExactPosteriorAndEvidence() {
        Posterior posterior = MeanField.defaults()
                .fit(Model.of(m -> m.observe(
                        "y",
                        Geometric.probability(m.sample("p", new PowerLaw(Expr.of(3)))),
                        new int[] {4, 0},
                        Dim.of("trial", 2))));
        // The posterior is Beta(5, 5), and the evidence is 3 B(5, 5).
        assertThat(posterior.mean("p").get()).isCloseTo(0.5, within(1e-10));
        assertThat(posterior.variance("p").get()).isCloseTo(0.25 / 11, within(1e-10));
        assertThat(getElbo(posterior)).isCloseTo(Math.log(3.0 / 630), within(1e-10));
    }

    @Test
    void aParameterisationThatIsNotConjugateIsRefused() {
        Model model = Model.of(m -> m.observe("y", new Rayleigh(m.sample("scale", Gamma.shapeRate(2, 3))), DATA));
        assertThatThrownBy(() -> MeanField.defaults().fit(model))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("\"y\": it needs the power -2.0 of scale");
    }
}
