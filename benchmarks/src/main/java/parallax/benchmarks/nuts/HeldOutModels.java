package parallax.benchmarks.nuts;

import static parallax.benchmarks.nuts.HierarchicalModels.sampleEffect;
import static parallax.benchmarks.nuts.HierarchicalModels.sampleLinearPredictor;

import java.util.Map;
import java.util.function.BiConsumer;
import parallax.data.Data;
import parallax.distribution.Autoregression;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** The held-out models of the suite {@code posteriors}, written as plainly as {@link HierarchicalModels}. None has guided a change. */
final class HeldOutModels {
    static final Map<String, BiConsumer<ModelBuilder, Data>> BY_NAME = Map.of(
            "beta-regression", HeldOutModels::defineBetaRegression,
            "occupancy", HeldOutModels::defineOccupancy,
            "football", HeldOutModels::defineFootball,
            "count-series", HeldOutModels::defineCountSeries);

    private HeldOutModels() {}

    /** Proportions whose mean and concentration both depend on the covariates. */
    private static void defineBetaRegression(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim term = m.dim("term", data.size("K"));
        Expr x = data.get("X", row, term);
        Expr mean = x.dot(m.sample("beta", Normal.meanSd(0, 2), term), term).sigmoid();
        Expr concentration =
                x.dot(m.sample("gamma", Normal.meanSd(0, 2), term), term).exp();
        m.observe("y", Beta.meanConcentration(mean, concentration), data.get("y", row));
    }

    /** A species is detected only at the sites that it occupies, and there not at every visit. */
    private static void defineOccupancy(ModelBuilder m, Data data) {
        Dim site = m.dim("site", data.size("N"));
        Dim visit = m.dim("visit", data.size("V"));
        Expr occupied = m.sample("occupied", Bernoulli.logit(sampleLinearPredictor(m, data, site, 2)), site);
        Expr logit = m.sample("baseline", Normal.meanSd(0, 2))
                .plus(m.sample("slope", Normal.meanSd(0, 2)).times(data.get("effort", site, visit)));
        m.observe("y", Bernoulli.probability(occupied.times(logit.sigmoid())), data.get("y", site, visit));
    }

    /** The goals of each side of each match, by one team's attack and the other's defence. */
    private static void defineFootball(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim team = m.dim("team", data.size("J"));
        Expr attack = sampleEffect(m, "attack", "sigma_attack", team).take(team, data.index("scorer", team, row));
        Expr defence = sampleEffect(m, "defence", "sigma_defence", team).take(team, data.index("opponent", team, row));
        m.observe(
                "y",
                Poisson.logRate(
                        sampleLinearPredictor(m, data, row, 1).plus(attack).minus(defence)),
                data.get("y", row));
    }

    /** Weekly counts, with a season and a latent autoregression. */
    private static void defineCountSeries(ModelBuilder m, Data data) {
        Dim time = m.dim("time", data.size("T"));
        Expr phi = m.sample("phi", Uniform.between(-1, 1));
        Expr state = m.sample(
                "state", Autoregression.memoryShockSd(phi, m.sample("sigma", HalfNormal.scale(1)), time), time);
        m.observe("y", Poisson.logRate(sampleLinearPredictor(m, data, time, 2).plus(state)), data.get("y", time));
    }
}
