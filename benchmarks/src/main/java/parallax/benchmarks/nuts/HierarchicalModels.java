package parallax.benchmarks.nuts;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import parallax.data.Data;
import parallax.distribution.Autoregression;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Censored;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.HalfCauchy;
import parallax.distribution.HalfNormal;
import parallax.distribution.InverseGamma;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LogNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.OrderedLogistic;
import parallax.distribution.Poisson;
import parallax.distribution.Support;
import parallax.distribution.Uniform;
import parallax.distribution.Weibull;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** The models of the suite {@code posteriors}, written as a new user would: centred, and with no hints for the engine. */
final class HierarchicalModels {
    static final Map<String, BiConsumer<ModelBuilder, Data>> BY_NAME = Map.ofEntries(
            Map.entry("radon", HierarchicalModels::defineRadon),
            Map.entry("election", HierarchicalModels::defineElection),
            Map.entry("horseshoe", HierarchicalModels::defineHorseshoe),
            Map.entry("wells", HierarchicalModels::defineWells),
            Map.entry("bym2", HierarchicalModels::defineBym2),
            Map.entry("level", HierarchicalModels::defineLocalLevel),
            Map.entry("volatility", HierarchicalModels::defineVolatility),
            Map.entry("negbin", HierarchicalModels::defineNegativeBinomial),
            Map.entry("gp", HierarchicalModels::defineGaussianProcess),
            Map.entry("slopes", HierarchicalModels::defineVaryingSlopes),
            Map.entry("gp-counts", HierarchicalModels::definePoissonProcess),
            Map.entry("frailty", HierarchicalModels::defineFrailty),
            Map.entry("ratings", HierarchicalModels::defineRatings),
            Map.entry("dynamic", HierarchicalModels::defineDynamicRegression),
            Map.entry("grouped-gfa", HierarchicalModels::defineGroupedGfa));

    private HierarchicalModels() {}

    private static void defineRadon(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim county = m.dim("county", data.size("J"));
        Expr index = data.index("county_idx", county, row);
        Expr a = samplePooledEffect(m, "a", county).take(county, index);
        Expr b = samplePooledEffect(m, "b", county).take(county, index);
        Expr mean = a.plus(b.times(data.get("floor_measure", row)));
        m.observe("y", Normal.meanSd(mean, m.sample("sigma", HalfNormal.scale(1))), data.get("log_radon", row));
    }

    private static Expr samplePooledEffect(ModelBuilder m, String name, Dim group) {
        Expr mean = m.sample("mu_" + name, Normal.meanSd(0, 10));
        return m.sample(name, Normal.meanSd(mean, m.sample("sigma_" + name, HalfNormal.scale(1))), group);
    }

    private static void defineElection(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Expr logit = sampleLinearPredictor(m, data, row, 5);
        List<String> groupings = List.of("age", "edu", "age_edu", "state", "region_full");
        for (int i = 0; i < groupings.size(); i++) {
            String grouping = groupings.get(i);
            String name = Character.toString('a' + i);
            Dim level = m.dim(grouping, data.size("n_" + grouping));
            Expr effect = sampleEffect(m, name, "sigma_" + name, level);
            logit = logit.plus(effect.take(level, data.index(grouping, level, row)));
        }
        m.observe("y", Bernoulli.logit(logit), data.get("y", row));
    }

    /** The regularised horseshoe of Piironen and Vehtari (2017). */
    private static void defineHorseshoe(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("n"));
        Dim term = m.dim("term", data.size("d"));
        Expr tau = m.sample("tau", HalfCauchy.scale(data.get("scale_global").times(2)));
        Expr local = m.sample("lambda", HalfCauchy.scale(1), term).times(tau).square();
        Expr slab = m.sample("caux", InverseGamma.shapeScale(50, 50)).times(4);
        Expr sd = slab.times(local).dividedBy(slab.plus(local)).sqrt();
        Expr beta = m.sample("beta", Normal.meanSd(0, sd), term);
        Expr logit = data.get("x", row, term).dot(beta, term).plus(m.sample("beta0", Normal.meanSd(0, 5)));
        m.observe("y", Bernoulli.logit(logit), data.get("y", row));
    }

    private static void defineWells(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        m.observe("y", Bernoulli.logit(sampleLinearPredictor(m, data, row, 5)), data.get("y", row));
    }

    private static void defineBym2(ModelBuilder m, Data data) {
        Dim area = m.dim("area", data.size("N"));
        Dim edge = m.dim("edge", data.size("N_edges"));
        Expr sigma = m.sample("sigma", HalfNormal.scale(1));
        Expr rho = m.sample("rho", Beta.shapes(0.5, 0.5));
        Expr theta = m.sample("theta", Normal.standard(), area);
        Expr phi = m.sample("phi", Flat.real(), area);
        Expr difference =
                phi.take(area, data.index("node1", area, edge)).minus(phi.take(area, data.index("node2", area, edge)));
        m.factor("icar", difference.square().times(-0.5));
        m.factor("sum", Normal.meanSd(0, 0.001 * area.size()).logDensity(phi.sum()));
        Expr spatial = rho.dividedBy(data.get("scaling_factor")).sqrt().times(phi);
        Expr effect = rho.complement().sqrt().times(theta).plus(spatial);
        Expr logRate = data.get("E", area)
                .log()
                .plus(m.sample("beta0", Normal.standard()))
                .plus(effect.times(sigma));
        m.observe("y", Poisson.logRate(logRate), data.get("y", area));
    }

    private static void defineLocalLevel(ModelBuilder m, Data data) {
        Dim time = m.dim("time", data.size("n"));
        Expr steps = m.sample("steps", Normal.meanSd(0, m.sample("sigma_level", HalfNormal.scale(1))), time);
        Expr mean = steps.cumulativeSum(time).plus(sampleLinearPredictor(m, data, time, 10));
        m.observe("y", Normal.meanSd(mean, m.sample("sigma", HalfNormal.scale(1))), data.get("y", time));
    }

    private static void defineVolatility(ModelBuilder m, Data data) {
        Dim time = m.dim("time", data.size("T"));
        Expr phi = m.sample("phi", Uniform.between(-1, 1));
        Expr sigma = m.sample("sigma", HalfNormal.scale(1));
        Expr logVariance = m.sample("h", Autoregression.memoryShockSd(phi, sigma, time), time)
                .plus(m.sample("mu", Normal.meanSd(0, 5)));
        m.observe("y", Normal.meanSd(0, logVariance.times(0.5).exp()), data.get("y", time));
    }

    private static void defineNegativeBinomial(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Expr logMean = sampleLinearPredictor(m, data, row, 2);
        Expr shape = m.sample("shape", Gamma.shapeRate(2, 0.2));
        m.observe("y", NegativeBinomial.logMeanShape(logMean, shape), data.get("y", row));
    }

    private static void defineGaussianProcess(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Expr kernel = sampleKernel(m, data, row);
        Expr noise = LinearAlgebra.identity(row)
                .times(m.sample("sigma", HalfNormal.scale(1)).square());
        m.observe("y", MultivariateNormal.meanCovariance(0, kernel.plus(noise), row), data.get("y", row));
    }

    /** A logistic regression whose intercept and slopes vary by group, and are correlated. */
    private static void defineVaryingSlopes(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim term = m.dim("term", data.size("K"));
        Dim group = m.dim("group", data.size("J"));
        Expr mu = m.sample("mu", Normal.meanSd(0, 2), term);
        Expr tau = m.sample("tau", HalfNormal.scale(1), term);
        Expr cholesky = m.sample("L", LkjCholesky.concentration(2, term)).times(tau);
        Expr beta = m.sample("beta", MultivariateNormal.meanCholesky(mu, cholesky, term), group);
        Expr logit = beta.take(group, data.index("group", group, row)).dot(data.get("X", row, term), term);
        m.observe("y", Bernoulli.logit(logit), data.get("y", row));
    }

    /** Right-censored lifetimes with a frailty for each centre. */
    private static void defineFrailty(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim centre = m.dim("centre", data.size("J"));
        Expr frailty = sampleEffect(m, "frailty", "sigma", centre).take(centre, data.index("centre", centre, row));
        Expr scale = sampleLinearPredictor(m, data, row, 2).plus(frailty).exp();
        Weibull lifetime = Weibull.shapeScale(m.sample("shape", Gamma.shapeRate(2, 1)), scale);
        m.observe("time", Censored.rightWhere(lifetime, data.get("censored", row)), data.get("time", row));
    }

    private static void defineRatings(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim item = m.dim("item", data.size("I"));
        Dim rater = m.dim("rater", data.size("R"));
        Dim cut = m.dim("cut", data.size("C") - 1);
        Expr cutpoints = m.sample("cutpoints", Normal.meanSd(0, 5).restrictedTo(Support.ordered(cut)), cut);
        Expr quality = sampleEffect(m, "quality", "sigma_quality", item).take(item, data.index("item", item, row));
        Expr leniency =
                sampleEffect(m, "leniency", "sigma_leniency", rater).take(rater, data.index("rater", rater, row));
        m.observe(
                "y",
                OrderedLogistic.locationCutpoints(quality.plus(leniency), cutpoints, cut),
                data.get("y", row).minus(1));
    }

    static Expr sampleEffect(ModelBuilder m, String name, String sdName, Dim level) {
        return m.sample(name, Normal.meanSd(0, m.sample(sdName, HalfNormal.scale(1))), level);
    }

    /** A regression whose coefficients follow random walks. */
    private static void defineDynamicRegression(ModelBuilder m, Data data) {
        Dim time = m.dim("time", data.size("T"));
        Dim term = m.dim("term", data.size("K"));
        Expr drift = m.sample("drift", HalfNormal.scale(0.5), term);
        Expr start = m.sample("start", Normal.meanSd(0, 2), term);
        Expr beta = States.scan(time, start, previous -> m.sample("beta", Normal.meanSd(previous, drift)))
                .after();
        Expr mean = data.get("X", time, term).dot(beta, term);
        m.observe("y", Normal.meanSd(mean, m.sample("sigma", HalfNormal.scale(1))), data.get("y", time));
    }

    /** Counts whose log rate is a Gaussian process. */
    private static void definePoissonProcess(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Expr covariance =
                sampleKernel(m, data, row).plus(LinearAlgebra.identity(row).times(1e-6));
        Expr f = m.sample("f", MultivariateNormal.meanCovariance(0, covariance, row));
        m.observe("y", Poisson.logRate(f.plus(m.sample("mu", Normal.meanSd(0, 2)))), data.get("y", row));
    }

    /** GFA of two views with intercepts, noise and factor scales by group, as in MOFA+. One group gives plain GFA. */
    private static void defineGroupedGfa(ModelBuilder m, Data data) {
        Dim row = m.dim("row", data.size("N"));
        Dim factor = m.dim("factor", data.size("K"));
        Dim group = m.dim("group", data.size("G"));
        Expr index = group.size() > 1 ? data.index("group", group, row) : Expr.of(0);
        Expr scale = group.size() > 1
                ? m.sample("scale", LogNormal.logMeanSd(0, 0.3), group, factor).take(group, index)
                : Expr.of(1);
        Expr z = m.sample("z", Normal.meanSd(0, scale), row, factor);
        for (String view : List.of("a", "b")) {
            Dim feature = m.dim("feature_" + view, data.size("P_" + view));
            Expr alpha = m.sample("alpha_" + view, Gamma.shapeRate(1, 1), factor);
            Expr w = m.sample("W_" + view, Normal.meanPrecision(0, alpha), feature, factor);
            Expr mu =
                    m.sample("mu_" + view, Normal.meanSd(0, 2), group, feature).take(group, index);
            Expr tau = m.sample("tau_" + view, Gamma.shapeRate(1, 1), group, feature)
                    .take(group, index);
            m.observe(view, Normal.meanPrecision(z.dot(w, factor).plus(mu), tau), data.get(view, row, feature));
        }
    }

    /** The design matrix X times the coefficients beta. */
    static Expr sampleLinearPredictor(ModelBuilder m, Data data, Dim row, double priorSd) {
        Dim term = m.dim("term", data.size("K"));
        return data.get("X", row, term).dot(m.sample("beta", Normal.meanSd(0, priorSd), term), term);
    }

    /** A squared exponential kernel with length scale rho and amplitude alpha. */
    private static Expr sampleKernel(ModelBuilder m, Data data, Dim row) {
        Expr x = data.get("x", row);
        Expr distance = x.minus(x.rename(row, row.twin())).dividedBy(m.sample("rho", InverseGamma.shapeScale(5, 5)));
        return distance.square()
                .times(-0.5)
                .exp()
                .times(m.sample("alpha", HalfNormal.scale(1)).square());
    }
}
