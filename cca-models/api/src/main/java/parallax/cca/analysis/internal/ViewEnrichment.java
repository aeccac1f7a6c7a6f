package parallax.cca.analysis.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.CombinationSampler;
import parallax.cca.FittedModel;
import parallax.cca.Scaling;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.Statistics;

/** The tests of gene sets among the features of one view. */
public final class ViewEnrichment {
    /** Residual correlations come from a subsample, which bounds time and memory. The degrees of freedom allow for it. */
    private static final int MAX_RESIDUAL_SAMPLES = 250;

    /** Fisher's z has variance 1 / (n - 3). */
    private static final int MIN_OBSERVED = 4;

    private static final int MIN_FEATURES_OUTSIDE = 2;

    /** Keeps Fisher's z finite for a feature that is a component by itself. */
    private static final double MAX_LOADING = 1 - 1e-6;

    /** One set's outcome on one component. */
    public record Row(
            String view, int component, String set, int size, double meanLoading, CompetitiveTest.Outcome outcome) {}

    private final FittedModel fit;
    private final Views views;
    private final View view;
    private final Scaling scaling;

    /** The indices, among the fit's features, of those that are compared: all that vary and have enough observations. */
    private final int[] features;

    private final double[] observedCounts;

    /** Each set's indices into {@link #features}. */
    private final Map<String, int[]> members;

    public ViewEnrichment(
            FittedModel fit,
            Views views,
            View view,
            Map<String, List<String>> sets,
            UnaryOperator<String> displayName,
            int minSetSize) {
        this.fit = fit;
        this.views = views;
        this.view = view;
        scaling = fit.scaling(view.name());
        double[] variances = scaling.variances();
        double[] counts = scaling.countObserved(view);
        features = IntStream.range(0, counts.length)
                .filter(feature -> variances[feature] > 0 && counts[feature] >= MIN_OBSERVED)
                .toArray();
        observedCounts = Matrices.entries(counts, features);
        members = matchSets(
                sets,
                Arrays.stream(features).mapToObj(scaling.featureNames()::get).toList(),
                displayName);
        members.values().removeIf(indices -> !isTestable(indices.length, features.length, minSetSize));
    }

    /** Returns the indices of each set's features, which match by id or by display name. */
    public static Map<String, int[]> matchSets(
            Map<String, List<String>> sets, List<String> featureIds, UnaryOperator<String> displayName) {
        Map<String, List<Integer>> indicesByKey = new HashMap<>();
        for (int index = 0; index < featureIds.size(); index++) {
            for (String key : List.of(featureIds.get(index), displayName.apply(featureIds.get(index)))) {
                indicesByKey.computeIfAbsent(key, first -> new ArrayList<>(2)).add(index);
            }
        }
        Map<String, int[]> matches = new LinkedHashMap<>();
        sets.forEach((name, keys) -> matches.put(
                name,
                keys.stream()
                        .map(key -> indicesByKey.getOrDefault(key, List.of()))
                        .flatMap(Collection::stream)
                        .distinct()
                        .mapToInt(Integer::intValue)
                        .toArray()));
        return matches;
    }

    public static boolean isTestable(int setSize, int featureCount, int minSetSize) {
        return setSize >= minSetSize && featureCount - setSize >= MIN_FEATURES_OUTSIDE;
    }

    /** Tests every set on every column of {@code scores}, which has a row for each sample. */
    public List<Row> test(Table scores) {
        if (members.isEmpty()) {
            return List.of();
        }
        int[] samples = drawSamples();
        double[][] columns = readColumns(samples);
        Table allLoadings = scaling.loadings(view, scores);
        List<Map.Entry<String, int[]>> sets = List.copyOf(members.entrySet());
        List<Row> rows = new ArrayList<>();
        for (int index = 0; index < fit.components(); index++) {
            int component = index;
            double[] loadings = Matrices.entries(allLoadings.column(component), features);
            CompetitiveTest test = new CompetitiveTest(
                    computeFisherZ(loadings), columns, Matrices.entries(scores.column(component), samples));
            Row[] tested = new Row[sets.size()];
            Parallel.split(sets.size(), (long) sets.size() * samples.length, (from, to) -> {
                for (int set = from; set < to; set++) {
                    int[] indices = sets.get(set).getValue();
                    double meanLoading = Statistics.mean(Matrices.entries(loadings, indices));
                    tested[set] = new Row(
                            view.name(),
                            component,
                            sets.get(set).getKey(),
                            indices.length,
                            meanLoading,
                            test.test(indices));
                }
            });
            rows.addAll(Arrays.asList(tested));
        }
        return rows;
    }

    private double[] computeFisherZ(double[] loadings) {
        double[] statistics = new double[loadings.length];
        for (int i = 0; i < loadings.length; i++) {
            double r = Math.max(-MAX_LOADING, Math.min(MAX_LOADING, loadings[i]));
            statistics[i] = Math.log((1 + r) / (1 - r)) / 2 * Math.sqrt(observedCounts[i] - 3);
        }
        return statistics;
    }

    private int[] drawSamples() {
        int[] present = IntStream.range(0, view.samples())
                .filter(row -> view.isComplete() || !view.isAbsent(row))
                .toArray();
        if (present.length <= MAX_RESIDUAL_SAMPLES) {
            return present;
        }
        int[] drawn =
                new CombinationSampler(RandomStreams.of(fit.seed()), present.length, MAX_RESIDUAL_SAMPLES).sample();
        return Arrays.stream(drawn).map(index -> present[index]).sorted().toArray();
    }

    /** Returns the values in {@code samples} of each feature that is in a set, and an empty array for any other. */
    private double[][] readColumns(int[] samples) {
        CentredRows values = scaling.lazily(views.select(samples).get(view.name()));
        double[][] columns = new double[features.length][0];
        members.values().stream()
                .flatMapToInt(Arrays::stream)
                .filter(index -> columns[index].length == 0)
                .forEach(index -> columns[index] = values.column(features[index]));
        return columns;
    }
}
