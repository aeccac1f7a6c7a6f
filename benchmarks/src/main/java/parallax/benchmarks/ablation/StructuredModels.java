package parallax.benchmarks.ablation;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import parallax.distribution.Autoregression;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Distribution;
import parallax.distribution.Gamma;
import parallax.distribution.LogNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.distribution.Support;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.inference.meanfield.MeanFieldRun;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Simulated studies for mean-field's joint variational factors, tensor products and natural-gradient steps. */
final class StructuredModels {
    private static final Gamma VAGUE = Gamma.shapeRate(1e-3, 1e-3);
    private static final Dim ROW = Dim.of("row", 200);
    private static final Dim FEATURE = Dim.of("feature", 40);
    private static final Dim PLANTED = Dim.of("planted", 3);
    private static final Dim FACTOR = Dim.of("factor", 6);

    private final Random random;

    /** A model, and whether a fit of it has recovered what was planted. */
    record Study(Model model, Predicate<Posterior> isRecovered) {}

    private StructuredModels(int seed) {
        random = new Random(seed);
    }

    static Map<String, Study> create(int seed) {
        StructuredModels models = new StructuredModels(seed);
        Map<String, Study> studies = new LinkedHashMap<>();
        studies.put("sparse-loadings", models.createSparseLoadings());
        studies.put("factor-mixture", models.createFactorMixture());
        studies.put("cp", models.createCp());
        studies.put("poisson-pca", models.createCounts((m, logMean) -> Poisson.logRate(logMean), Poisson::logRate));
        studies.put(
                "negative-binomial-pca",
                models.createCounts(
                        (m, logMean) -> NegativeBinomial.logMeanShape(
                                logMean, m.sample("shape", LogNormal.logMeanSd(1, 1.5), FEATURE)),
                        logMean -> NegativeBinomial.logMeanShape(logMean, 3)));
        studies.put("factors-in-time", models.createFactorsInTime());
        return studies;
    }

    /** Two views, each of which lacks one factor. */
    private Study createSparseLoadings() {
        Expr scores = draw(Normal.standard(), ROW, PLANTED);
        List<Expr> supports = IntStream.range(0, 2)
                .mapToObj(view -> draw(Bernoulli.probability(0.3), FEATURE, PLANTED)
                        .onlyWhere(Expr.index(PLANTED).minus(view)))
                .toList();
        List<Expr> tables = supports.stream()
                .map(support -> support.times(draw(Uniform.between(0.5, 1.5), FEATURE, PLANTED))
                        .times(draw(Normal.standard(), FEATURE, PLANTED).sign()))
                .map(loadings -> draw(Normal.meanSd(scores.dot(loadings, PLANTED), 0.5), ROW, FEATURE))
                .toList();
        Model model = Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
            for (int index = 0; index < tables.size(); index++) {
                ModelBuilder view = m.scope("view" + index);
                Expr on = view.sample(
                        "on", Bernoulli.probability(view.sample("theta", Beta.shapes(1, 1), FACTOR)), FEATURE, FACTOR);
                view.observe(
                        "y",
                        Normal.meanPrecision(z.dot(on.times(sampleLoadings(view)), FACTOR), view.sample("tau", VAGUE)),
                        tables.get(index));
            }
        });
        return new Study(
                model,
                fit -> IntStream.range(0, supports.size()).allMatch(view -> {
                    Expr selected = Expr.of(fit.mean("view" + view + "/on")).greaterThan(0.5);
                    return Math.abs(selected.sum()
                                    .minus(supports.get(view).sum())
                                    .value()
                                    .get())
                            <= 4;
                }));
    }

    private Study createFactorMixture() {
        Dim cluster = Dim.of("cluster", 5);
        Dim feature = Dim.of("feature", 8);
        Dim factor = Dim.of("factor", 2);
        Expr label = Expr.of(Tensor.generate(Shape.of(ROW), index -> index % cluster.size()));
        Expr mean = draw(Normal.standard(), ROW, factor)
                .dot(draw(Normal.standard(), cluster, feature, factor).take(cluster, label), factor)
                .plus(draw(Normal.meanSd(0, 2), cluster, feature).take(cluster, label));
        Expr y = draw(Normal.meanSd(mean, 0.5), ROW, feature);
        Model model = Model.of(m -> {
            Expr member = m.sample(
                    "member",
                    Categorical.probabilities(m.sample("pi", Dirichlet.concentration(2, cluster)), cluster),
                    ROW);
            Expr w = m.sample("W", Normal.standard(), cluster, feature, factor).take(cluster, member);
            Expr mu = m.sample("mu", Normal.meanSd(0, 3), cluster, feature).take(cluster, member);
            m.observe(
                    "y",
                    Normal.meanPrecision(
                            m.sample("z", Normal.standard(), ROW, factor)
                                    .dot(w, factor)
                                    .plus(mu),
                            m.sample("tau", VAGUE)),
                    y);
        });
        return new Study(
                model, fit -> Arrays.stream(fit.mean("pi").toArray()).allMatch(share -> Math.abs(share - 0.2) < 0.03));
    }

    private Study createCp() {
        Dim subject = Dim.of("subject", 20);
        Dim visit = Dim.of("visit", 10);
        Expr mean = draw(Normal.standard(), subject, PLANTED)
                .times(draw(Normal.standard(), FEATURE, PLANTED))
                .dot(draw(Normal.standard(), visit, PLANTED), PLANTED);
        Expr y = draw(Normal.meanSd(mean, 0.5), subject, FEATURE, visit).times(1e3);
        return expectPlantedRank(m -> {
            Expr scores = m.sample("A", Normal.standard(), subject, FACTOR)
                    .times(m.sample("B", Normal.standard(), visit, FACTOR));
            m.observe("y", Normal.meanPrecision(scores.dot(sampleLoadings(m), FACTOR), m.sample("tau", VAGUE)), y);
        });
    }

    private Study createCounts(
            BiFunction<ModelBuilder, Expr, Distribution> likelihood, Function<Expr, Distribution> truth) {
        Expr logSize = draw(Normal.meanSd(0, 0.3), ROW);
        Expr signal = draw(Normal.standard(), ROW, PLANTED).dot(draw(Normal.meanSd(0, 0.5), FEATURE, PLANTED), PLANTED);
        Expr y =
                draw(truth.apply(signal.plus(draw(Normal.meanSd(3, 1), FEATURE)).plus(logSize)), ROW, FEATURE);
        return expectPlantedRank(m -> {
            Expr product = m.sample("z", Normal.standard(), ROW, FACTOR).dot(sampleLoadings(m), FACTOR);
            m.observe(
                    "y",
                    likelihood.apply(
                            m,
                            product.plus(m.sample("mu", Normal.meanSd(0, 5), FEATURE))
                                    .plus(logSize)),
                    y);
        });
    }

    private Study createFactorsInTime() {
        Expr scores = draw(Autoregression.memoryShockSd(Expr.of(0.8), 1, ROW), ROW, PLANTED);
        Expr y = draw(Normal.meanSd(scores.dot(draw(Normal.standard(), FEATURE, PLANTED), PLANTED), 1), ROW, FEATURE);
        return expectPlantedRank(m -> {
            Expr z = m.sample(
                    "z",
                    Autoregression.memoryShockSd(m.param("memory", Support.interval(-1, 1), 0), 1, ROW),
                    ROW,
                    FACTOR);
            m.observe("y", Normal.meanPrecision(z.dot(sampleLoadings(m), FACTOR), m.sample("tau", VAGUE)), y);
        });
    }

    private static Expr sampleLoadings(ModelBuilder m) {
        return m.sample("W", Normal.meanPrecision(0, m.sample("alpha", VAGUE, FACTOR)), FEATURE, FACTOR);
    }

    private static Study expectPlantedRank(Consumer<ModelBuilder> modelFunction) {
        return new Study(
                Model.of(modelFunction),
                fit -> ((MeanFieldRun) fit.run())
                                .factorsKept()
                                .getOrDefault(FACTOR.name(), List.of())
                                .size()
                        == PLANTED.size());
    }

    private Expr draw(Distribution distribution, Dim... dims) {
        return Expr.of(Objects.requireNonNull(Model.of(m -> m.sample("value", distribution, dims))
                .simulate(random.nextLong())
                .get("value")));
    }
}
