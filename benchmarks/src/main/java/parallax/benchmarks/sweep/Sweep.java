package parallax.benchmarks.sweep;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import parallax.alignment.Procrustes;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.Bootstrap;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.Grid;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.bayesian.ViewData;
import parallax.cca.io.Estimators;
import parallax.cca.io.ModelFile;
import parallax.cca.io.TableWriter;
import parallax.cca.io.ViewReader;
import parallax.cca.linear.Cca;
import parallax.cca.linear.RidgeCca;
import parallax.cca.report.AnalysisReport;
import parallax.cca.robust.TrimmedCca;
import parallax.cca.sparse.PmdCca;
import parallax.comparison.Elpd;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.meanfield.MeanField;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.posterior.StanCsv;
import parallax.report.Page;
import parallax.report.posterior.PosteriorReport;
import parallax.tensor.Dim;

/** Times one group of features at every {@link Size}. Arguments: a method's name or a group's, and a scratch directory. */
public final class Sweep {
    private final Stopwatch watch;
    private final Size size;
    private final Path directory;

    private Sweep(Stopwatch watch, Size size, Path directory) {
        this.watch = watch;
        this.size = size;
        this.directory = directory;
    }

    /** Prints the timings as JSON. */
    public static void main(String[] args) throws Exception {
        Stopwatch watch = new Stopwatch();
        for (Size size : Size.ALL) {
            Sweep sweep = new Sweep(watch, size, Path.of(args[1]));
            switch (args[0]) {
                case "files" -> sweep.files();
                case "analysis" -> sweep.analysis();
                case "regression" -> sweep.regression();
                case "factors" -> sweep.factors();
                case "sites" -> sweep.sites();
                default -> sweep.method(Estimators.named(args[0]));
            }
        }
        System.out.println(new ObjectMapper().writeValueAsString(Map.of("timings", watch.timings)));
        System.exit(0);
    }

    private void method(Estimator<?> plain) throws Exception {
        boolean samples = plain instanceof ProbabilisticCca;
        boolean single = plain instanceof TrimmedCca;
        if ((size.name().equals("draws") && !samples) || (size.name().equals("factors") && single)) {
            return;
        }
        Estimator<?> estimator = (samples ? plain.with("draws", "" + size.draws()) : plain)
                .with("latentDimensions", single ? "1" : "" + size.factors());
        Views views = size.views(Math.min(2, plain.method().maxViews()));
        FittedModel fit = watch.time("fit", size, () -> estimator.fit(views)).orElse(null);
        if (fit == null) {
            return;
        }
        watch.time("transform", size, () -> finite(fit.transform(views).view("view0")));
        if (views.size() > 1) {
            watch.time("predict", size, () -> finite(fit.predict(views, "view0").mean()));
        }
        Views incomplete = withMissingCells(views, fit instanceof LatentModel);
        watch.time("impute", size, () -> finite(fit.impute(incomplete, "view0").mean()));
        byte[] saved = watch.time("save", size, () -> ModelFile.toBytes(fit)).orElseThrow();
        watch.time("load", size, () -> ModelFile.fromBytes(saved));
        if (fit instanceof LatentModel || estimator instanceof Cca) {
            watch.time("report", size, () -> write(AnalysisReport.of(Analysis.of(fit, views))));
        }
    }

    /** A tenth of the first view goes: scattered cells, or whole rows for a model that cannot take those. */
    private static Views withMissingCells(Views views, boolean scattered) {
        double[][] rows = views.get(0).values().get2DData();
        Random random = new Random(1);
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < rows[i].length; j++) {
                rows[i][j] = (scattered ? random.nextInt(10) : i % 10) == 0 ? Double.NaN : rows[i][j];
            }
        }
        View first = View.of("view0", rows);
        return views.size() == 1 ? Views.of(first) : Views.of(first, views.get(1));
    }

    private void files() throws Exception {
        if (size.factors() == 2 && size.draws() == 250) {
            View view = size.views(1).get(0);
            Path file = directory.resolve("view.csv");
            watch.time("write", size, () -> {
                TableWriter.write(Table.of("id", view.ids(), view.featureNames(), view.values()), file);
                return file;
            });
            watch.time("read", size, () -> ViewReader.read(file));
        }
    }

    /** Here the draws are the permutations and the resamples. */
    private void analysis() throws Exception {
        Views views = size.views(2);
        RidgeCca ridge = RidgeCca.defaults().c(0.1).latentDimensions(size.factors());
        PmdCca sparse = PmdCca.defaults().tau(0.5).latentDimensions(size.factors());
        watch.time(
                "tune rcca", size, () -> CrossValidation.defaults().tune(ridge, Grid.of("c", 0.01, 0.1, 0.5), views));
        watch.time(
                "tune pmd", size, () -> CrossValidation.defaults().tune(sparse, Grid.of("tau", 0.4, 0.6, 0.8), views));
        watch.time(
                "permute rcca",
                size,
                () -> PermutationTest.defaults().permutations(size.draws() / 5).test(ridge, views));
        watch.time(
                "permute pmd",
                size,
                () -> PermutationTest.defaults().permutations(size.draws() / 5).test(sparse, views));
        watch.time(
                "bootstrap rcca",
                size,
                () -> Bootstrap.defaults().resamples(size.draws() / 5).run(ridge, views));
    }

    /** A logistic regression with an intercept for each group, of which there are five for each factor. */
    private void regression() throws Exception {
        Random random = new Random(1);
        double[] x = DoubleStream.generate(random::nextGaussian)
                .limit((long) size.rows() * size.features())
                .toArray();
        int[] groups = random.ints(size.rows(), 0, 5 * size.factors()).toArray();
        double[] y = IntStream.range(0, size.rows())
                .mapToDouble(i -> x[i * size.features()] + groups[i] % 3 - 1 + 2 * random.nextGaussian() > 0 ? 1 : 0)
                .toArray();
        Model model = compiled(m -> {
            Dim row = m.dim("row", size.rows());
            Dim feature = m.dim("feature", size.features());
            Dim group = m.dim("group", 5 * size.factors());
            Expr level = m.sample("level", Normal.meanSd(0, m.sample("spread", HalfNormal.scale(1))), group);
            Expr effect = Expr.of(x, row, feature).dot(m.sample("slope", Normal.meanSd(0, 0.5), feature), feature);
            m.observe("y", Bernoulli.logit(effect.plus(level.take(group, Expr.of(groups, row)))), y, row);
        });
        watch.time("svi", size, () -> Svi.defaults().fit(model));
        watch.time("laplace", size, () -> LaplaceApproximation.defaults().fit(model.intervene("spread", 1)));
        examine(model, "y");
    }

    /** Factor analysis of one view. */
    private void factors() throws Exception {
        ViewData view = ViewData.of(size.views(1), true).get(0);
        Model model = compiled(m -> {
            Dim factor = m.dim("factor", size.factors());
            Expr z = m.sample("z", Normal.standard(), view.row(), factor);
            Expr w = m.sample("W", Normal.standard(), view.feature(), factor);
            view.observe(
                    m, Normal.meanPrecision(z.dot(w, factor), m.sample("tau", Gamma.shapeRate(2, 1), view.feature())));
        });
        watch.time("mean-field", size, () -> MeanField.defaults().fit(model));
        Posterior posterior = examine(model, view.site("x")).orElse(null);
        if (posterior != null) {
            watch.time(
                    "align",
                    size,
                    () -> Procrustes.along("factor", List.of("W"))
                            .align(posterior)
                            .mean("W"));
            watch.time("latents", size, () -> posterior.mean("z"));
        }
    }

    /** A random walk that is written as a loop, with a site for each feature. */
    private void sites() throws Exception {
        if (size.rows() <= 700 && size.factors() == 2) {
            examine(
                    compiled(m -> {
                        Expr state = Expr.of(0);
                        for (int step = 0; step < size.features(); step++) {
                            state = m.sample("state" + step, StudentT.dfLocationScale(4, state, 1));
                            m.observe("y" + step, Normal.meanSd(state, 1), Math.sin(step));
                        }
                    }),
                    "y0");
        }
    }

    private Model compiled(Consumer<ModelBuilder> modelFunction) throws Exception {
        Model model = watch.time("trace", size, () -> Model.of(modelFunction)).orElseThrow();
        watch.time("compile", size, () -> Target.of(model).newDensity());
        return model;
    }

    private Optional<Posterior> examine(Model model, String observed) throws Exception {
        Nuts nuts = Nuts.defaults().chains(2).warmup(250).draws(size.draws());
        Posterior posterior = watch.time("nuts", size, () -> nuts.fit(model)).orElse(null);
        if (posterior != null) {
            // A posterior keeps its summary, and a new listing does not.
            watch.time(
                    "diagnostics",
                    size,
                    () -> posterior.listing(posterior.names()).summary().toString());
            watch.time("predictive", size, () -> posterior.predictive(observed).mean());
            watch.time("loo", size, () -> Elpd.loo(posterior));
            watch.time("export", size, () -> StanCsv.write(posterior, Files.createTempDirectory(directory, "draws")));
            watch.time("report", size, () -> write(PosteriorReport.of("Sweep", posterior)));
        }
        return Optional.ofNullable(posterior);
    }

    private Page write(Page page) throws IOException {
        page.write(directory.resolve("report.html"));
        return page;
    }

    private static Table finite(Table table) {
        if (!Arrays.stream(table.column(0)).allMatch(Double::isFinite)) {
            throw new IllegalStateException("The result is not finite.");
        }
        return table;
    }
}
