package parallax.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.graph.Numbers.assertClose;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.distribution.Exponential;
import parallax.distribution.Flat;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class ModelTest {
    private static final double[] Y = {1, -1, 2};

    private final Model hierarchy = Model.of(m -> {
        Dim school = m.dim("school", List.of("a", "b", "c"));
        Expr mu = m.sample("mu", Normal.meanSd(3, 2));
        Expr theta = m.sample("theta", Normal.meanSd(mu, 0.5), school);
        m.deterministic("spread", theta.minus(mu));
        m.observe("y", Normal.meanSd(theta, 1), Y, school);
        m.factor("penalty", mu.square().negate());
    });

    static double normal(double x, double mean, double sd) {
        return new org.apache.commons.math3.distribution.NormalDistribution(null, mean, sd).logDensity(x);
    }

    /** The log joint density, given the cells of the latent sites end to end. */
    static double logJoint(Model model, double... latents) {
        Map<Expr, Expr> values = new HashMap<>();
        int start = 0;
        for (Site.Latent site : model.trace().sites(Site.Latent.class)) {
            int end = start + site.shape().size();
            values.put(site.value(), Expr.of(Tensor.wrap(site.shape(), Arrays.copyOfRange(latents, start, end))));
            start = end;
        }
        assertThat(start).isEqualTo(latents.length);
        return Graphs.substitute(model.trace().logJoint(), values).value().get();
    }

    /** Everything but the prior of mu, at mu = 2 and theta = 0, with a weight for each observation. */
    private static double belowMu(double... weights) {
        return 3 * normal(0, 2, 0.5)
                - 4
                + IntStream.range(0, 3)
                        .mapToDouble(i -> weights[i] * normal(Y[i], 0, 1))
                        .sum();
    }

    @Test
    void theTraceListsSitesAndTheirParents() {
        Trace trace = hierarchy.trace();
        assertThat(trace.sites()).extracting(Site::name).containsExactly("mu", "theta", "spread", "y", "penalty");
        assertThat(trace.sites(Site.Random.class)).extracting(Site::name).containsExactly("mu", "theta", "y");
        assertThat(trace.parents(trace.site("y"))).extracting(Site::name).containsExactly("theta");
        assertThat(trace.parents(trace.site("spread"))).extracting(Site::name).containsExactly("mu", "theta");
        assertThat(trace.site("theta").shape().labelOf(1)).isEqualTo("[b]");
        assertThat(hierarchy.toString())
                .contains("theta[school=3] ~ Normal(mean = mu, sd = 0.5)", "observe y", "factor penalty");
        assertClose(logJoint(hierarchy, 2, 0, 0, 0), normal(2, 3, 2) + belowMu(1, 1, 1), 1e-14);
    }

    @Test
    void aBoundIsAParentToo() {
        Trace trace = Model.of(m -> m.sample("b", Flat.on(Support.greaterThan(m.sample("a", Normal.standard())))))
                .trace();
        assertThat(trace.parents(trace.site("b"))).extracting(Site::name).containsExactly("a");
    }

    @Test
    void simulationIsSeededAndMatchesTheModel() {
        assertThat(hierarchy.simulate(5)).isEqualTo(hierarchy.simulate(5)).isNotEqualTo(hierarchy.simulate(6));
        Dim row = Dim.of("row", 10_000);
        Map<String, Tensor> drawn = Model.of(m -> {
                    Expr z = m.sample("z", Normal.meanSd(3, 2), row);
                    Expr y = m.observe("y", Normal.meanSd(z, 1), Expr.fill(100, Shape.of(row)));
                    m.observe("next", Normal.meanSd(y, 2), Expr.fill(Double.NaN, Shape.of(row)));
                })
                .simulate(1);
        // Variances add to 9. The bounds are five standard errors.
        Expr standard = Expr.of(drawn.get("next")).minus(3).dividedBy(3);
        assertThat(standard.mean(row).value().get()).isCloseTo(0, within(0.05));
        assertThat(standard.square().mean(row).value().get()).isCloseTo(1, within(0.05 * Math.sqrt(2)));
    }

    @Test
    void aSiteKeepsItsDrawWhenAnotherIsAdded() {
        Model alone = Model.of(m -> m.sample("mu", Normal.meanSd(3, 2)));
        assertThat(alone.simulate(4).get("mu")).isEqualTo(hierarchy.simulate(4).get("mu"));
    }

    @Test
    void conditioningKeepsThePriorTermAndInterveningDropsIt() {
        assertClose(logJoint(hierarchy.condition("mu", 2), 0, 0, 0), normal(2, 3, 2) + belowMu(1, 1, 1), 1e-14);
        assertClose(logJoint(hierarchy.intervene("mu", 2), 0, 0, 0), belowMu(1, 1, 1), 1e-14);
        Map<String, Tensor> drawn = hierarchy.intervene("theta", 1000, 0, 0).simulate(1);
        assertThat(drawn.get("y").get(0)).isCloseTo(1000, within(6.0));
        assertThat(drawn.get("mu")).isEqualTo(hierarchy.simulate(1).get("mu"));
    }

    @Test
    void maskedAndMissingCellsDoNotCount() {
        Model fixed = hierarchy.intervene("mu", 2);
        Expr position = Expr.index(fixed.trace().site("y").shape().get(0));
        assertClose(logJoint(fixed.mask("y", position), 0, 0, 0), belowMu(0, 1, 1), 1e-14);
        assertClose(logJoint(fixed.condition("y", 1, Double.NaN, 2), 0, 0, 0), belowMu(1, 0, 1), 1e-14);
        assertClose(logJoint(fixed.mask("penalty", Expr.of(0)), 0, 0, 0), belowMu(1, 1, 1) + 4, 1e-14);
    }

    @Test
    void conditioningKeepsTheMaskAndResetsMissingness() {
        Model fixed = hierarchy.intervene("mu", 2);
        Expr position = Expr.index(fixed.trace().site("y").shape().get(0));
        Model refilled = fixed.condition("y", Double.NaN, Double.NaN, 7)
                .mask("y", position)
                .condition("y", Y);
        assertClose(logJoint(refilled, 0, 0, 0), belowMu(0, 1, 1), 1e-14);

        Model later = Model.of(m ->
                m.mask(position).sample("y", Normal.standard(), position.shape().get(0)));
        assertClose(logJoint(later, 0, 0, 0), 3 * normal(0, 0, 1), 1e-14);
        assertClose(logJoint(later.condition("y", 9, 0, 0)), 2 * normal(0, 0, 1), 1e-14);
    }

    @Test
    void maskedDataMayBeInvalid() {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", 2);
            m.mask(Expr.index(row)).observe("y", Exponential.rate(2), new double[] {-1, 3}, row);
        });
        assertClose(logJoint(model), Math.log(2) - 6, 1e-15);
    }

    @Test
    void weightsMultiplyAndCompose() {
        Model fixed = hierarchy.intervene("mu", 2);
        Expr position = Expr.index(fixed.trace().site("y").shape().get(0));
        assertClose(logJoint(fixed.scale("y", position).scale("y", Expr.of(3)), 0, 0, 0), belowMu(0, 3, 6), 1e-14);
        assertClose(logJoint(fixed.scale("penalty", Expr.of(2)), 0, 0, 0), belowMu(1, 1, 1) - 4, 1e-14);
        assertClose(
                logJoint(hierarchy.scale("mu", Expr.of(2)), 2, 0, 0, 0), 2 * normal(2, 3, 2) + belowMu(1, 1, 1), 1e-14);
        assertClose(logJoint(Model.of(m -> m.scale(Expr.of(0)).observe("y", Poisson.rate(0), 1))), 0, 0);
    }

    @Test
    void nonCentringChangesTheDensityByItsJacobianAlone() {
        Model shifted = hierarchy.nonCentre("theta");
        assertThat(shifted.trace().site("theta")).isInstanceOf(Site.Deterministic.class);
        assertThat(shifted.trace().site("theta_standard")).isInstanceOf(Site.Latent.class);
        assertClose(logJoint(shifted, 2, -4, -4, -4), logJoint(hierarchy, 2, 0, 0, 0) + 3 * Math.log(0.5), 1e-14);
    }

    @Test
    void scopesNestAndShareDimensions() {
        Consumer<ModelBuilder> part = m -> m.sample("w", Normal.standard(), m.dim("k", 2));
        Model model = Model.of(m -> {
            part.accept(m.scope("left"));
            part.accept(m.scope("right").scale(Expr.of(2)).scope("inner"));
        });
        assertThat(model.trace().sites()).extracting(Site::name).containsExactly("left/w", "right/inner/w");
        assertClose(logJoint(model.condition("left/w", 1, 1), 0, 0), 2 * normal(1, 0, 1) + 4 * normal(0, 0, 1), 1e-14);
        assertThat(model.simulate(1).get("left/w"))
                .isNotEqualTo(model.simulate(1).get("right/inner/w"));
    }
}
