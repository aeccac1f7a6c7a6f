package parallax.benchmarks.ablation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import parallax.distribution.Bernoulli;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.Mixture;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.distribution.Support;
import parallax.distribution.Uniform;
import parallax.examples.variants.Study;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Models that defeat a plain start: extreme units, and several modes. */
final class StressWorkloads {
    private static final Dim GROUP = Dim.of("group", 6);
    private static final Dim ROW = Dim.of("row", 8);

    /** How the data of a hierarchy enters it. Only the first gives a hint of its units. */
    private enum Form {
        OBSERVED,
        FACTOR,
        BINARY
    }

    private final Study study = new Study();
    private final Expr values =
            study.draw(Uniform.between(0, 1), GROUP, ROW).plus(Expr.index(GROUP).times(0.1));

    /** Each form in 13 units from 1e-12 to 1e12, about zero and a million sds from it, and a mixture in those units. */
    List<Workload> createExtremeUnits() {
        List<Workload> all = new ArrayList<>();
        Model mixtureReference = createOrderedMixture(1);
        for (Form form : Form.values()) {
            Model reference = createHierarchy(form, 1, 0);
            for (int power = -12; power <= 12; power += 2) {
                for (double offset : new double[] {0, 1e6}) {
                    all.add(Workload.of(
                            form + " 1e" + power + " + " + offset,
                            createHierarchy(form, Math.pow(10, power), offset),
                            reference,
                            "in unit scale"));
                }
            }
        }
        for (int power = -12; power <= 12; power += 2) {
            all.add(Workload.of(
                    "mixture 1e" + power,
                    createOrderedMixture(Math.pow(10, power)),
                    mixtureReference,
                    "in unit scale"));
        }
        return all;
    }

    /** Posteriors with side modes, each beside a reference in which they are ruled out or summed. */
    List<Workload> createMultimodal() {
        Model twoModes = Model.of(m -> {
            Expr x = m.sample("x", Normal.meanSd(0.25, 1));
            m.observe("y", Normal.meanSd(x.square(), 0.1), 2.0);
            m.deterministic("negative", x.lessThan(0));
        });
        // At |x| = root 2 the prior gives the two modes these odds.
        Model twoModesExact = Model.of(m -> m.sample("negative", Bernoulli.logit(Expr.of(-0.5 * Math.sqrt(2)))));
        Model narrowMode = Model.of(m -> {
            Dim mode = m.dim("mode", 2);
            Dim coordinate = m.dim("coordinate", 20);
            Expr x = m.sample("x", Flat.real());
            Expr rest = m.sample("rest", Flat.real(), coordinate);
            m.factor(
                    "density",
                    Normal.meanSd(Expr.of(new double[] {-1, 1}, mode), 0.03)
                            .logDensity(x)
                            .plus(Normal.meanSd(0, Expr.of(new double[] {0.5, 1}, mode))
                                    .logDensity(rest)
                                    .sum(coordinate))
                            .plus(Expr.of(new double[] {0.01, 0.99}, mode).log())
                            .logSumExp(mode));
            m.deterministic("negative", x.lessThan(0));
        });
        Model narrowModeExact = Model.of(m -> m.sample("negative", Bernoulli.probability(0.01)));
        Model farMode = Model.of(m -> {
            Expr x = m.sample("x", Normal.meanSd(50, 100)).minus(50);
            m.observe("y", Normal.meanSd(x.square(), 10), 1600);
            m.deterministic("negative", x.lessThan(0));
        });
        Model farModeExact = Model.of(m -> m.sample("negative", Bernoulli.probability(0.5)));
        Dim row = Dim.of("row", 150);
        Expr label = Expr.of(IntStream.range(0, row.size()).map(i -> i % 3).toArray(), row);
        Function<Boolean, Model> mixture = createFactorMixture(row, label);
        return List.of(
                Workload.of("two-modes", twoModes, twoModesExact, "negative"),
                Workload.of("narrow-mode", narrowMode, narrowModeExact, "negative"),
                Workload.of("far-mode", farMode, farModeExact, "negative"),
                Workload.of("factor-mixture", mixture.apply(false), mixture.apply(true), "sd"));
    }

    private Model createHierarchy(Form form, double unit, double offset) {
        Expr y = values.plus(offset).times(unit);
        return Model.of(m -> {
            Expr mean = m.sample("mean", Flat.real());
            Expr level = m.sample("level", Normal.meanSd(mean, m.sample("level sd", HalfNormal.scale(unit))), GROUP);
            Distribution noise = StudentT.dfLocationScale(8, level, m.sample("sd", HalfNormal.scale(unit)));
            switch (form) {
                case OBSERVED -> m.observe("y", noise, y);
                case FACTOR -> m.factor("y", noise.logDensity(y));
                case BINARY ->
                    m.observe("y", Bernoulli.logit(level.dividedBy(unit).minus(offset)), values.greaterThan(0.7));
            }
            m.deterministic("in unit scale", level.dividedBy(unit).minus(offset));
        });
    }

    private Model createOrderedMixture(double unit) {
        Expr y = values.plus(Expr.index(ROW).lessThan(4).times(3)).plus(1e4).times(unit);
        return Model.of(m -> {
            Dim part = m.dim("part", 2);
            Expr means =
                    m.sample("means", Normal.meanSd(1e4 * unit, 100 * unit).restrictedTo(Support.ordered(part)), part);
            Normal parts = Normal.meanSd(means, m.sample("sd", HalfNormal.scale(unit)));
            m.observe("y", Mixture.of(Categorical.logits(Expr.fill(0, Shape.of(part)), part), parts), y);
            m.deterministic("in unit scale", means.dividedBy(unit));
        });
    }

    /** A mixture of factor analysers on separated clusters, as a function of whether the labels are known. */
    private Function<Boolean, Model> createFactorMixture(Dim row, Expr label) {
        Dim cluster = Dim.of("cluster", 3);
        Dim factor = Dim.of("factor", 2);
        Dim feature = Dim.of("feature", 6);
        Expr y = study.draw(Normal.standard(), row, factor)
                .dot(study.draw(Normal.standard(), cluster, feature, factor).take(cluster, label), factor)
                .plus(study.draw(Normal.meanSd(0, 3), cluster, feature).take(cluster, label))
                .plus(study.draw(Normal.meanSd(0, 0.5), row, feature));
        return isKnown -> Model.of(m -> {
            Expr member = isKnown
                    ? label
                    : m.sample(
                            "member",
                            Categorical.probabilities(m.sample("shares", Dirichlet.concentration(2, cluster)), cluster),
                            row);
            Expr mean = m.sample("z", Normal.standard(), row, factor)
                    .dot(
                            m.sample("W", Normal.standard(), cluster, feature, factor)
                                    .take(cluster, member),
                            factor)
                    .plus(m.sample("centre", Normal.meanSd(0, 3), cluster, feature)
                            .take(cluster, member));
            m.observe("y", Normal.meanSd(mean, m.sample("sd", HalfNormal.scale(1))), y);
        });
    }
}
