package parallax.benchmarks.ablation;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.benchmarks.calibration.SimulatedStudy;
import parallax.benchmarks.calibration.SimulatedStudy.Truth;
import parallax.benchmarks.calibration.StructureTrial;
import parallax.benchmarks.calibration.StudyDesign;
import parallax.cca.Estimator;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.ArdEstimator;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.Likelihood;
import parallax.cca.bayesian.VariationalBayesCca;
import parallax.cca.io.ViewReader;
import parallax.distribution.Bernoulli;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Gamma;
import parallax.distribution.Mixture;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.meanfield.MeanField;
import parallax.inference.meanfield.MeanFieldRun;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.RandomStreams;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The fits on which {@link MeanFieldAblation} measures each heuristic. */
final class MeanFieldCases {
    /** Bounds the time of a fit that a disabled heuristic keeps from converging. */
    private static final int MAX_SWEEPS = 300;

    /** As large as the noise. */
    private static final double LOADING_SD = 0.5;

    private static final Gfa GFA = Gfa.defaults().maxIter(MAX_SWEEPS);
    private static final VariationalBayesCca VB_CCA =
            VariationalBayesCca.defaults().maxIter(MAX_SWEEPS);

    private final Map<String, Supplier<Outcome>> cases = new LinkedHashMap<>();

    /** What a fit found. It is {@code correct} if it converged, and recovered whatever was planted. */
    record Outcome(double elbo, int sweepCount, int factorCount, boolean correct) {
        static Outcome of(ArdFit fit, boolean recovered) {
            return new Outcome(
                    fit.elbo().orElseThrow(), fit.elboTrace().length, fit.components(), recovered && fit.converged());
        }
    }

    private MeanFieldCases() {}

    /** The cases by name, with those on real data if there is a {@code dataDirectory}. */
    static Map<String, Supplier<Outcome>> create(@Nullable String dataDirectory) {
        MeanFieldCases all = new MeanFieldCases();
        all.addWorkloads();
        all.addCalibrationDesigns();
        for (int seed = 1; seed <= 3; seed++) {
            all.addIncompleteStudies(seed);
            all.addCustomModels(seed);
        }
        if (dataDirectory != null) {
            all.addRealData(Path.of(dataDirectory));
        }
        return all.cases;
    }

    /** The shapes of the suite {@code variational}; all but two are smaller. */
    private void addWorkloads() {
        addWorkload("gfa", GFA, createDesign(1, 2000, 0, 200, 150, 100));
        addWorkload("gfa-wide", GFA, createDesign(1, 100, 0, 2000, 800, 400));
        addWorkload("gfa-missing", GFA, createDesign(1, 200, 0.2, 60, 45, 30));
        addWorkload("gfa-wide-missing", GFA, createDesign(1, 80, 0.2, 300, 100, 50));
        addWorkload("vbcca", VB_CCA, createDesign(1, 1000, 0, 50, 40));
    }

    private void addWorkload(String name, ArdEstimator<?> estimator, StudyDesign design) {
        addTrial(name, estimator, design, Truth.PLANTED, drawStudy(design, 1));
    }

    private void addCalibrationDesigns() {
        for (int seed = 1; seed <= 13; seed++) {
            StudyDesign design = StudyDesign.draw(seed, 100_000, 20_000);
            for (Truth truth : Truth.values()) {
                ArdEstimator<?> estimator = (seed + truth.name().length()) % 3 == 0 ? VB_CCA : GFA;
                String name = estimator.method().name() + "-" + truth.name().toLowerCase(Locale.ROOT) + "-" + seed;
                addTrial(name, estimator, design, truth, SimulatedStudy.draw(design, truth));
            }
        }
    }

    /** Studies in which the SVD start misses factors, or finds one twice. */
    private void addIncompleteStudies(int seed) {
        StudyDesign sparse = createDesign(seed, 150, 0.6, 40, 30);
        addTrial("dominant-factor-" + seed, GFA, sparse, Truth.PLANTED, drawStudy(sparse, 10));

        StudyDesign design = createDesign(seed, 120, 0, 25, 20);
        SimulatedStudy study = drawStudy(design, 5);
        List<View> views = new ArrayList<>();
        for (View view : study.views()) {
            DMatrixRMaj values = view.values().copy();
            for (int row = views.size(); row < values.numRows; row += 3) {
                Arrays.fill(values.data, row * values.numCols, (row + 1) * values.numCols, Double.NaN);
            }
            views.add(View.wrap(view.name(), null, null, values));
        }
        addTrial(
                "missing-views-" + seed,
                GFA,
                design,
                Truth.PLANTED,
                new SimulatedStudy(Views.of(views), study.factors(), study.loadings(), study.noiseSds()));
    }

    private void addTrial(
            String name, ArdEstimator<?> estimator, StudyDesign design, Truth truth, SimulatedStudy study) {
        cases.put(name, () -> {
            StructureTrial trial = StructureTrial.run(estimator, design, truth, study);
            return Outcome.of(trial.fit(), trial.isCorrect());
        });
    }

    private static StudyDesign createDesign(long seed, int rowCount, double missingFraction, Integer... widths) {
        return new StudyDesign(seed, rowCount, List.of(widths), false, 0, missingFraction, OptionalInt.of(8));
    }

    /** Three shared factors, the first {@code leadingRatio} times as strong, and two private ones for each view. */
    private static SimulatedStudy drawStudy(StudyDesign design, double leadingRatio) {
        List<Integer> views = IntStream.range(0, design.widths().size()).boxed().toList();
        List<Set<Integer>> patterns = new ArrayList<>(Collections.nCopies(3, Set.copyOf(views)));
        views.forEach(view -> patterns.addAll(Collections.nCopies(2, Set.of(view))));
        Random random = new Random(design.seed());
        return SimulatedStudy.draw(
                design,
                patterns,
                RandomStreams.of(design.seed()),
                factor -> (factor == 0 ? leadingRatio : 1) * LOADING_SD * random.nextGaussian());
    }

    /** Models that are written by hand, and fitted at the engine's own defaults. */
    private void addCustomModels(int seed) {
        StructuredModels.create(seed).forEach((name, study) -> addStudy(name, seed, study));
        Random random = new Random(seed);
        Function<Shape, Expr> normal = shape -> Expr.of(Tensor.generate(shape, cell -> random.nextGaussian()));
        Dim row = Dim.of("row", 300);
        Dim column = Dim.of("column", 15);
        Dim truth = Dim.of("truth", 3);
        Expr signal = normal.apply(Shape.of(row, truth)).dot(normal.apply(Shape.of(column, truth)), truth);
        Expr noise = normal.apply(Shape.of(row, column));
        Gamma vague = Gamma.shapeRate(1e-3, 1e-3);
        for (String kind : List.of("pca", "pca-large-units", "binary-pca")) {
            double unit = kind.equals("pca-large-units") ? 1e4 : 1;
            addModel(
                    kind,
                    seed,
                    run -> run.factorsKept().getOrDefault("factor", List.of()).size() == truth.size(),
                    m -> {
                        Dim factor = m.dim("factor", 8);
                        Expr w = m.sample(
                                "W", Normal.meanPrecision(0, m.sample("alpha", vague, factor)), column, factor);
                        Expr mean = m.sample("z", Normal.standard(), row, factor)
                                .dot(w, factor)
                                .plus(m.sample("mu", Normal.meanSd(0, 10 * unit), column));
                        if (kind.equals("binary-pca")) {
                            m.observe(
                                    "y",
                                    Bernoulli.logit(mean),
                                    signal.plus(noise).greaterThan(0));
                        } else {
                            m.observe(
                                    "y",
                                    Normal.meanPrecision(mean, m.sample("tau", vague)),
                                    signal.plus(noise.times(0.5)).plus(10).times(unit));
                        }
                    });
        }

        Expr response = noise.dot(Expr.index(column).lessThan(3), column).plus(normal.apply(Shape.of(row)));
        addModel("ard-regression", seed, run -> true, m -> {
            Expr b = m.sample("b", Normal.meanPrecision(0, m.sample("alpha", vague, column)), column);
            m.observe("y", Normal.meanPrecision(noise.dot(b, column), m.sample("tau", vague)), response);
        });
        addModel(
                "logistic-regression",
                seed,
                run -> true,
                m -> m.observe(
                        "y",
                        Bernoulli.logit(noise.dot(m.sample("b", Normal.meanSd(0, 100), column), column)),
                        response.greaterThan(0)));

        Dim cluster = Dim.of("cluster", 6);
        Expr points = normal.apply(Shape.of(cluster, truth))
                .times(6)
                .take(cluster, Expr.of(Tensor.generate(Shape.of(row), index -> index % cluster.size())))
                .plus(normal.apply(Shape.of(row, truth)));
        addModel(
                "mixture",
                seed,
                run -> true,
                m -> m.observe(
                        "y",
                        Mixture.of(
                                Categorical.probabilities(m.sample("p", Dirichlet.concentration(1, cluster)), cluster),
                                MultivariateNormal.meanPrecision(
                                        m.sample("mu", Normal.meanSd(0, 10), cluster, truth),
                                        m.sample(
                                                "P",
                                                Wishart.dfScale(
                                                        4,
                                                        LinearAlgebra.identity(truth)
                                                                .times(0.25),
                                                        truth),
                                                cluster),
                                        truth)),
                        points));
    }

    private void addModel(
            String name, int seed, Predicate<MeanFieldRun> recovered, Consumer<ModelBuilder> modelFunction) {
        addStudy(
                name,
                seed,
                new StructuredModels.Study(Model.of(modelFunction), fit -> recovered.test((MeanFieldRun) fit.run())));
    }

    private void addStudy(String name, int seed, StructuredModels.Study study) {
        cases.put(name + "-" + seed, () -> {
            Posterior fit =
                    MeanField.defaults().maxSweeps(MAX_SWEEPS).seed(seed).fit(study.model());
            MeanFieldRun run = (MeanFieldRun) fit.run();
            int factorCount =
                    run.factorsKept().values().stream().mapToInt(List::size).sum();
            return new Outcome(
                    run.elbo(),
                    run.elboTrace().size(),
                    factorCount,
                    run.converged() && study.isRecovered().test(fit));
        });
    }

    private void addRealData(Path directory) {
        addDataSet(directory, "nutrimouse", GFA, "gene", "lipid");
        addDataSet(directory, "nutrimouse", VB_CCA, "gene", "lipid");
        addDataSet(directory, "breast-tcga/train", GFA.latentDimensions(20), "mrna", "mirna", "protein");
        addDataSet(directory, "breast-tcga/test", VB_CCA.latentDimensions(20), "mrna", "mirna");
        addDataSet(directory, "mfeat", GFA.latentDimensions(12), "kar", "zer");
        addDataSet(
                directory,
                "cll",
                GFA.likelihood("mutations", Likelihood.BERNOULLI).latentDimensions(4),
                "drugs",
                "mutations");
    }

    private void addDataSet(Path directory, String name, Estimator<ArdFit> estimator, String... viewNames) {
        Views views = Views.of(Arrays.stream(viewNames)
                .map(view -> ViewReader.read(directory.resolve(name).resolve(view + ".csv")))
                .toList());
        cases.put(estimator.method().name() + "-" + name, () -> Outcome.of(estimator.fit(views), true));
    }
}
