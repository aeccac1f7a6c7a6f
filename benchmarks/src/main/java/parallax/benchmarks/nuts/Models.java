package parallax.benchmarks.nuts;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.Likelihood;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.bayesian.ViewData;
import parallax.cca.io.ViewReader;
import parallax.data.Data;
import parallax.examples.posteriordb.LatentVariables;
import parallax.examples.posteriordb.Posteriors;
import parallax.examples.variants.CountView;
import parallax.examples.variants.Covariates;
import parallax.examples.variants.FactorsInTime;
import parallax.examples.variants.HeavyTails;
import parallax.examples.variants.SparseLoadings;
import parallax.examples.variants.Study;
import parallax.examples.variants.Supervised;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** The models that the suites time, by name. */
final class Models {
    private static final int FACTORS = 3;

    private Models() {}

    /** Reads the data now, and leaves building the model to the caller's clock. */
    static Supplier<Model> read(String name, List<Path> files) throws IOException {
        if (name.equals("pcca")) {
            List<View> views = new ArrayList<>();
            for (Path file : files) {
                views.add(ViewReader.read(file));
            }
            Views joined = Views.of(views);
            return () -> createPeersPcca(joined);
        }
        Data data = Data.read(files.get(0));
        if (name.startsWith("variant-")) {
            return () -> variant(name, data);
        }
        for (Map<String, BiConsumer<ModelBuilder, Data>> group :
                List.of(HierarchicalModels.BY_NAME, VariedModels.BY_NAME, HeldOutModels.BY_NAME)) {
            BiConsumer<ModelBuilder, Data> definition = group.get(name);
            if (definition != null) {
                return () -> Model.of(m -> definition.accept(m, data));
            }
        }

        Function<Data, Model> model = Posteriors.BY_NAME.getOrDefault(name, LatentVariables::groupedLogistic);
        return () -> model.apply(data);
    }

    /** The peers' model has a fixed loading scale, and takes the centred data to have mean zero. */
    private static Model createPeersPcca(Views views) {
        Model model = ProbabilisticCca.model(
                ViewData.of(views, false), FACTORS, ProbabilisticCca.NoiseCovariance.DIAGONAL, OptionalDouble.of(1));
        for (View view : views) {
            model = model.intervene("mu_" + view.name(), new double[view.features()]);
        }
        return model;
    }

    private static Model variant(String name, Data data) {
        Dim row = Dim.of(
                "row",
                IntStream.range(0, data.size("N"))
                        .mapToObj(index -> Integer.toString(data.size("first_id") + index))
                        .toList());
        Dim column = Dim.of("column", data.size("P"));
        Dim other = Dim.of("other", data.size("Q"));
        List<View> tables = new ArrayList<>();
        Stream.of("left", "right").forEach(view -> tables.add(Study.view(view, data.get(view, row, column), row)));
        Map<String, Likelihood> likelihoods = new HashMap<>();
        if (name.equals("variant-count-view")) {
            tables.add(Study.view("counts", data.get("counts", row, other), row));
            likelihoods.put("counts", Likelihood.POISSON);
        } else if (name.equals("variant-supervised")) {
            tables.add(Study.view("outcome", data.get("outcome", row), row));
            likelihoods.put("outcome", Likelihood.BERNOULLI);
        }
        SampleTable covariates = SampleTable.of(tables.get(0).ids());
        for (int index = 0; index < other.size(); index++) {
            covariates = covariates.withNumbers(
                    "covariate " + index,
                    data.get("covariates", row, other).at(other, index).value().toArray());
        }
        List<ViewData> views = ViewData.of(Views.of(tables).withConfounds(covariates), false, likelihoods);

        int factors = data.size("K");
        return switch (name) {
            case "variant-heavy-tails" -> HeavyTails.model(views, factors);
            case "variant-sparse-loadings" -> SparseLoadings.model(views, factors);
            case "variant-covariates" -> Covariates.model(views, factors);
            case "variant-count-view" -> CountView.model(views, factors);
            case "variant-supervised" -> Supervised.model(views, factors);
            case "variant-factors-in-time" -> FactorsInTime.model(views, factors);
            default -> throw new IllegalArgumentException("No variant is called " + name + ".");
        };
    }
}
