package parallax.inference.internal.initialization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Bernoulli;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.LkjCholesky;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.internal.Settings;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

class HierarchyInitializerTest {
    private static final Dim GROUP = Dim.of("group", 6);
    private static final Dim ROW = Dim.of("row", 8);
    private static final Expr PLAIN = Expr.of(new Random(1).doubles(48).toArray(), GROUP, ROW)
            .plus(Expr.index(GROUP).times(0.1));

    /** Hierarchies whose units cannot be read off the data. */
    enum Form {
        NORMAL,
        HEAVY_TAILED,
        CORRELATED,
        BINARY,
        WALK_OF_SCALARS
    }

    private static Model hierarchy(Form form, double unit, double offset) {
        Expr y = PLAIN.plus(offset).times(unit);
        return Model.of(m -> {
            Expr mu = m.sample("mu", Flat.real());
            Expr sd = m.sample("sd", HalfNormal.scale(unit));
            Expr tau = m.sample("tau", HalfNormal.scale(unit));
            if (form == Form.WALK_OF_SCALARS) {
                Expr level = mu;
                for (int group = 0; group < GROUP.size(); group++) {
                    level = m.sample("level" + group, Normal.meanSd(level, tau));
                    m.factor("y" + group, StudentT.dfLocationScale(8, level, sd).logDensity(y.at(GROUP, group)));
                }
                return;
            }
            Distribution prior =
                    switch (form) {
                        case HEAVY_TAILED -> StudentT.dfLocationScale(4, mu, tau);
                        case CORRELATED ->
                            MultivariateNormal.meanCholesky(
                                    mu,
                                    m.sample("root", LkjCholesky.concentration(4, GROUP))
                                            .times(tau),
                                    GROUP);
                        default -> Normal.meanSd(mu, tau);
                    };
            Expr level = m.sample("level", prior, GROUP);
            if (form == Form.BINARY) {
                m.observe("y", Bernoulli.logit(level.dividedBy(unit).minus(offset)), PLAIN.greaterThan(0.7));
            } else {
                m.factor("y", StudentT.dfLocationScale(8, level, sd).logDensity(y));
            }
        });
    }

    @Property(tries = 25, seed = "1")
    void sviInAnyUnitFindsWhatNutsDoesInPlainOnes(
            @ForAll Form form,
            @ForAll @IntRange(min = -12, max = 12) int power,
            @ForAll boolean shifted,
            @ForAll long seed) {
        double unit = Math.pow(10, power);
        double offset = shifted ? 1e6 : 0;
        Posterior expected = Nuts.defaults().chains(2).draws(500).fit(hierarchy(form, 1, 0));
        Posterior found = Svi.defaults().seed(seed).fit(hierarchy(form, unit, offset));
        // Five errors of a mean of 100 effective draws.
        assertThat(found.mean("mu").get() / unit - offset)
                .isCloseTo(
                        expected.mean("mu").get(),
                        within(0.5 * expected.draws("mu").sd().get()));
        assertThat(found.mean("sd").get() / unit)
                .isCloseTo(
                        expected.mean("sd").get(),
                        within(0.5 * expected.draws("sd").sd().get()));
    }

    @Test
    void unitScaleHierarchyKeepsDefaultInitialization() {
        assertThat(starts(hierarchy(Form.NORMAL, 1, 0), Map.of()))
                .hasSize(4)
                .allMatch(start -> start.centre().isAll(0) && start.radius().isAll(2));
    }

    @Test
    void keepsUserInitialValues() {
        List<UnconstrainedParameter.Start> starts = starts(hierarchy(Form.NORMAL, 1, 1e6), Map.of("sd", Tensor.of(3)));
        assertThat(starts.get(0).centre().value().get()).isCloseTo(1e6, within(2.0));
        assertThat(starts.get(1).centre().value().get()).isEqualTo(Math.log(3));
    }

    private static List<UnconstrainedParameter.Start> starts(Model model, Map<String, Tensor> given) {
        return PreparedModel.of(
                        new FactorGraph(model.trace()), Settings.taking().withInitialValues(given))
                .joint()
                .unknowns()
                .stream()
                .map(UnconstrainedParameter::start)
                .toList();
    }
}
