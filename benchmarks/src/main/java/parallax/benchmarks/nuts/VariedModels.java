package parallax.benchmarks.nuts;

import static parallax.benchmarks.nuts.HierarchicalModels.sampleEffect;
import static parallax.benchmarks.nuts.HierarchicalModels.sampleLinearPredictor;

import java.util.Map;
import java.util.function.BiConsumer;
import parallax.data.Data;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Censored;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LogNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.StudentT;
import parallax.distribution.ZeroInflated;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** Further models of the suite {@code posteriors}, written as plainly as {@link HierarchicalModels}. */
final class VariedModels {
    static final Map<String, BiConsumer<ModelBuilder, Data>> BY_NAME = Map.of(
            "irt",
            VariedModels::defineItemResponses,
            "softmax",
            VariedModels::defineSoftmaxRegression,
            "spline",
            VariedModels::defineRobustSpline,
            "zero-inflated",
            VariedModels::defineZeroInflatedCounts,
            "vector-autoregression",
            VariedModels::defineVectorAutoregression,
            "pharmacokinetics",
            VariedModels::definePharmacokinetics,
            "tobit",
            VariedModels::defineTobit,
            "measurement-error",
            VariedModels::defineMeasurementError);

    private VariedModels() {}

    private static void defineItemResponses(ModelBuilder m, Data data) {
        Dim person = m.dim("person", data.size("P"));
        Dim item = m.dim("item", data.size("I"));
        Expr ability = m.sample("ability", Normal.standard(), person);
        Expr easiness = sampleEffect(m, "easiness", "sigma_easiness", item);
        Expr discrimination = sampleEffect(m, "log_discrimination", "sigma_discrimination", item)
                .exp();
        m.observe("y", Bernoulli.logit(ability.times(discrimination).plus(easiness)), data.get("y", person, item));
    }

    /** The first class is the reference, with a logit of 0. */
    private static void defineSoftmaxRegression(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim term = m.dim("term", data.size("K"));
        Dim category = m.dim("category", data.size("C"));
        Dim contrast = m.dim("contrast", category.size() - 1);
        Expr beta = m.sample("beta", Normal.meanSd(0, 2), term, contrast);
        Expr coefficients = beta.sumByGroup(category, Expr.index(contrast).plus(1));
        Expr logits = data.get("X", row, term).dot(coefficients, term);
        m.observe("y", Categorical.logits(logits, category), data.get("y", row).minus(1));
    }

    /** A penalised spline, whose weights are a random walk, under Student-t noise. */
    private static void defineRobustSpline(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim knot = m.dim("knot", data.size("K"));
        Expr walk = sampleEffect(m, "steps", "tau", knot).cumulativeSum(knot);
        Expr weights = m.deterministic("weights", walk.plus(m.sample("intercept", Normal.meanSd(0, 2))));
        Expr nu = m.sample("nu", Gamma.shapeRate(2, 0.1));
        Expr sigma = m.sample("sigma", HalfNormal.scale(1));
        Expr mean = data.get("basis", row, knot).dot(weights, knot);
        m.observe("y", StudentT.dfLocationScale(nu, mean, sigma), data.get("y", row));
    }

    private static void defineZeroInflatedCounts(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim site = m.dim("site", data.size("J"));
        Expr effect = sampleEffect(m, "effect", "sigma", site).take(site, data.index("site", site, row));
        Poisson count = Poisson.logRate(sampleLinearPredictor(m, data, row, 2).plus(effect));
        m.observe("y", ZeroInflated.probability(m.sample("inflation", Beta.shapes(2, 2)), count), data.get("y", row));
    }

    /** Of the first order, with correlated shocks. */
    private static void defineVectorAutoregression(ModelBuilder m, Data data) {
        Dim time = m.dim("time", data.size("T"));
        Dim step = m.dim("step", time.size() - 1);
        Dim series = m.dim("series", data.size("K"));
        Expr y = data.get("y", time, series);
        Expr transition = m.sample("A", Normal.meanSd(0, 0.5), series, series.twin());
        Expr tau = m.sample("tau", HalfNormal.scale(1), series);
        Expr cholesky = m.sample("L", LkjCholesky.concentration(2, series)).times(tau);
        Expr mean = LinearAlgebra.multiply(transition, y.slice(time, 0, step), series);
        m.observe("y", MultivariateNormal.meanCholesky(mean, cholesky, series), y.slice(time, 1, step));
    }

    /** Concentrations after an oral dose in one compartment, with rates and a volume for each subject. */
    private static void definePharmacokinetics(ModelBuilder m, Data data) {
        Dim subject = m.dim("subject", data.size("J"));
        Dim visit = m.dim("visit", data.size("T"));
        Dim parameter = m.dim("parameter", 3);
        Expr mu = m.sample("mu", Normal.meanSd(data.get("prior_mean", parameter), 1), parameter);
        Expr tau = m.sample("tau", HalfNormal.scale(0.5), parameter);
        Expr theta =
                m.sample("theta", Normal.meanSd(mu, tau), subject, parameter).exp();
        Expr elimination = theta.at(parameter, 0);
        Expr absorption = elimination.plus(theta.at(parameter, 1));
        Expr volume = theta.at(parameter, 2);
        Expr time = data.get("time", visit);
        Expr decay = elimination
                .times(time)
                .negate()
                .exp()
                .minus(absorption.times(time).negate().exp());
        Expr median = decay.times(absorption).dividedBy(volume.times(absorption.minus(elimination)));
        Expr sigma = m.sample("sigma", HalfNormal.scale(0.5));
        m.observe("y", LogNormal.logMeanSd(median.log(), sigma), data.get("concentration", subject, visit));
    }

    private static void defineTobit(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Normal latent = Normal.meanSd(sampleLinearPredictor(m, data, row, 2), m.sample("sigma", HalfNormal.scale(2)));
        m.observe("y", Censored.left(latent, 0), data.get("y", row));
    }

    /** A logistic regression on an exposure that is measured twice, with error. */
    private static void defineMeasurementError(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim replicate = m.dim("replicate", 2);
        Expr exposure = m.sample(
                "exposure",
                Normal.meanSd(m.sample("mu", Normal.meanSd(0, 2)), m.sample("tau", HalfNormal.scale(1))),
                row);
        m.observe("w", Normal.meanSd(exposure, m.sample("sigma", HalfNormal.scale(1))), data.get("w", row, replicate));
        Expr logit = m.sample("intercept", Normal.meanSd(0, 2))
                .plus(m.sample("slope", Normal.meanSd(0, 2)).times(exposure));
        m.observe("y", Bernoulli.logit(logit), data.get("y", row));
    }
}
