package parallax.benchmarks.gibbs;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.apache.commons.numbers.gamma.Erfc;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.Mixture;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.InitStrategy;
import parallax.inference.Prior;
import parallax.inference.gibbs.Gibbs;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The full forms of simulation-based calibration and of Geweke's joint-distribution test.
 *
 * <p>Arguments: "calibration" with the number of simulations, or "geweke" with the number of sweeps.
 */
public final class GibbsChecks {
    private static final int BINS = 10;
    private static final Dim ROW = Dim.of("row", 20);
    private static final Dim FACTOR = Dim.of("factor", 2);
    private static final Dim NARROW = Dim.of("feature", 4);
    private static final Dim WIDE = Dim.of("feature", 16);
    private static final Expr DESIGN =
            Expr.index(ROW).times(Expr.index(NARROW).times(0.3).plus(1)).sin();

    private GibbsChecks() {}

    /** Prints the p-value of each quantity of each model as JSON. */
    public static void main(String[] args) throws IOException {
        int count = Integer.parseInt(args[1]);
        Map<String, double[]> pValues = new LinkedHashMap<>();
        createModels()
                .forEach((name, model) -> pValues.put(
                        name,
                        args[0].equals("geweke") ? testJointDistribution(model, count) : testRanks(model, count)));
        System.out.println(new ObjectMapper().writeValueAsString(Map.of("p_values", pValues)));
    }

    /** Each has the data "y", and the quantities "checked", which no symmetry of its posterior changes. */
    private static Map<String, Model> createModels() {
        Map<String, Model> models = new LinkedHashMap<>();
        models.put("tall-pcca", createPcca(NARROW));
        models.put("wide-pcca", createPcca(WIDE));
        models.put("spike-and-slab-factors", Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
            Expr included = m.sample(
                    "included", Bernoulli.probability(m.sample("share", Beta.shapes(2, 2), FACTOR)), NARROW, FACTOR);
            Expr alpha = m.sample("alpha", Gamma.shapeRate(4, 4), FACTOR);
            Expr w = included.times(m.sample("slab", Normal.meanPrecision(0, alpha), NARROW, FACTOR));
            Expr tau = m.sample("tau", Gamma.shapeRate(5, 5));
            m.sample("y", Normal.meanPrecision(z.dot(w, FACTOR), tau));
            check(
                    m,
                    tau,
                    alpha.sum(),
                    included.sum().plus(tau.times(0.01)),
                    w.square().sum().plus(tau.times(0.01)),
                    z.square().sum().dividedBy(40));
        }));
        models.put("logistic-groups", Model.of(m -> {
            Expr sd = m.sample("sd", HalfNormal.scale(1));
            Expr effects = m.sample("effects", Normal.meanSd(0, sd), ROW);
            Expr slopes = m.sample("slopes", Normal.standard(), NARROW);
            m.sample("y", Bernoulli.logit(DESIGN.dot(slopes, NARROW).plus(effects)), ROW, FACTOR);
            check(
                    m,
                    sd,
                    effects.at(ROW, 0),
                    slopes.at(NARROW, 0),
                    slopes.square().sum());
        }));
        models.put("mixture", Model.of(m -> {
            Expr weights = m.sample("weights", Dirichlet.concentration(Expr.fill(3, Shape.of(FACTOR)), FACTOR));
            Expr means = m.sample("means", Normal.meanSd(0, 1.5), FACTOR);
            Expr precisions = m.sample("precisions", Gamma.shapeRate(4, 4), FACTOR);
            m.sample(
                    "y",
                    Mixture.of(Categorical.probabilities(weights, FACTOR), Normal.meanPrecision(means, precisions)),
                    ROW);
            check(m, weights.max(FACTOR), means.max(FACTOR), weights.dot(means, FACTOR), precisions.sum());
        }));
        models.put("poisson-lognormal", Model.of(m -> {
            Expr mean = m.sample("mean", Normal.meanSd(0.5, 0.5));
            Expr precision = m.sample("precision", Gamma.shapeRate(6, 3));
            Expr logRates = m.sample("logRates", Normal.meanPrecision(mean, precision), ROW);
            m.sample("y", Poisson.logRate(logRates));
            check(m, mean, precision, logRates.at(ROW, 0));
        }));
        return models;
    }

    private static Model createPcca(Dim feature) {
        return Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
            Expr scale = m.sample("scale", HalfNormal.scale(1));
            Expr w = m.sample("W", Normal.meanSd(0, scale), feature, FACTOR);
            Expr sd = m.sample("sd", LogNormal.logMeanSd(0, 0.5), feature);
            Expr mu = m.sample("mu", Normal.standard(), feature);
            Expr signal = z.dot(w, FACTOR);
            m.sample("y", Normal.meanSd(signal.plus(mu), sd));
            check(
                    m,
                    scale,
                    sd.at(feature, 0),
                    mu.at(feature, 0),
                    w.at(feature, 0).dot(w.at(feature, 1), FACTOR),
                    signal.at(ROW, 0).at(feature, 0),
                    z.square().sum().dividedBy(40));
        });
    }

    private static void check(ModelBuilder m, Expr... quantities) {
        m.deterministic("checked", Expr.stack(m.dim("quantity", quantities.length), quantities));
    }

    /** With "y" unobserved, a chain alternates between parameters and data, so the means of bounded functions must be the prior's. */
    private static double[] testJointDistribution(Model model, int sweepCount) {
        Expr checked = model.trace().site("checked").value();
        Expr bounded =
                Expr.stack(Dim.of("power", 2), checked.atan(), checked.square().atan());
        Draws chain = Gibbs.defaults()
                .initStrategy(InitStrategy.fromPrior())
                .draws(sweepCount / 40)
                .thinning(10)
                .fit(model)
                .draws(bounded);
        Draws prior = Prior.defaults().draws(sweepCount / 4).fit(model).draws(bounded);
        return IntStream.range(0, bounded.shape().size())
                .mapToDouble(cell -> (chain.mean().cell(cell) - prior.mean().cell(cell))
                        / Math.hypot(
                                chain.convergence(cell).mcseMean(),
                                prior.convergence(cell).mcseMean()))
                .map(z -> Erfc.value(Math.abs(z) / Math.sqrt(2)))
                .toArray();
    }

    private static double[] testRanks(Model model, int simulationCount) {
        List<Tensor> ranks = IntStream.range(0, simulationCount)
                .parallel()
                .mapToObj(seed -> {
                    Map<String, Tensor> truth = model.simulate(seed);
                    Posterior posterior = Gibbs.defaults()
                            .chains(1)
                            .threads(1)
                            .warmup(200)
                            .draws(BINS - 1)
                            .thinning(40)
                            .seed(seed)
                            .fit(model.condition("y", Objects.requireNonNull(truth.get("y"))));
                    return posterior.mean(
                            posterior.site("checked").lessThan(Expr.of(Objects.requireNonNull(truth.get("checked")))));
                })
                .toList();
        return IntStream.range(0, ranks.get(0).size())
                .mapToDouble(cell -> {
                    long[] histogram = new long[BINS];
                    ranks.forEach(shares -> histogram[(int) Math.round(shares.cell(cell) * (BINS - 1))]++);
                    return new ChiSquareTest().chiSquareTest(Vectors.filled(BINS, 1), histogram);
                })
                .toArray();
    }
}
