package parallax.cca.report.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.CombinationSampler;
import org.jspecify.annotations.Nullable;
import parallax.cca.ConfoundCoding;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Outputs;
import parallax.cca.Table;
import parallax.cca.analysis.Analysis;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.BayesianFit;
import parallax.cca.bayesian.Likelihood;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.linalg.Matrices;
import parallax.report.NumberFormats;

/** An analysis with the tables that were already worked out from it, so that the report computes none of them again. */
public record Results(Analysis analysis, Outputs outputs) {
    /** Later components are in the files, and would crowd the plots. */
    private static final int MAX_COMPONENTS = 24;

    public FittedModel fit() {
        return analysis.fit();
    }

    public List<String> views() {
        return analysis.views().names();
    }

    /** The number of components that are shown. */
    public int shown() {
        return Math.min(fit().components(), MAX_COMPONENTS);
    }

    boolean isGenerative() {
        return fit() instanceof LatentModel;
    }

    String noun() {
        return isGenerative() ? "factor" : "component";
    }

    public String capitalNoun() {
        return isGenerative() ? "Factor" : "Component";
    }

    /** Such as "Factor 1". */
    String name(int component) {
        return capitalNoun() + " " + (component + 1);
    }

    /** Such as "Factor 1" or "Factors 1, 2 and 5". */
    String listNames(List<Integer> components) {
        return capitalNoun()
                + (components.size() == 1 ? " " : "s ")
                + listed(components.stream()
                        .map(component -> Integer.toString(component + 1))
                        .toList());
    }

    /** "1", "2" and so on, for the components that are shown. */
    List<String> numbers() {
        return IntStream.rangeClosed(1, shown()).mapToObj(Integer::toString).toList();
    }

    boolean isActive(String view, int component) {
        return !(fit() instanceof ArdFit ard) || ard.isActive(view, component);
    }

    Table table(String name) {
        return Objects.requireNonNull(outputs.tables().get(name), name);
    }

    Optional<Table> findTable(String name) {
        return Optional.ofNullable(outputs.tables().get(name));
    }

    /** Returns the name to show for the feature at this index among the fit's. */
    String getDisplayName(String view, int feature) {
        return analysis.displayNames()
                .getName(view, fit().scaling(view).featureNames().get(feature));
    }

    Likelihood getLikelihood(String view) {
        return fit() instanceof BayesianFit fit ? fit.likelihood(view) : Likelihood.GAUSSIAN;
    }

    /** What makes the weights of features in unlike units comparable. */
    double[] computeWeightUnits(String view) {
        double[] units = fit().scaling(view).variances();
        double[] scales = fit().scaling(view).scales();
        boolean gaussian = getLikelihood(view) == Likelihood.GAUSSIAN;
        boolean generative = isGenerative();
        for (int i = 0; i < units.length; i++) {
            double sd = Math.sqrt(units[i]) * scales[i];
            units[i] = !gaussian ? 1 : generative && sd > 0 ? 1 / sd : sd;
        }
        return units;
    }

    /** Returns the indices of all samples, or of a random {@code maxCount} of them. */
    int[] drawSamples(int maxCount) {
        int count = analysis.views().samples();
        return count > maxCount
                ? new CombinationSampler(RandomStreams.of(0), count, maxCount).sample()
                : Matrices.indices(count);
    }

    /** Such as "150 samples" or "a random 200 of 5,000 samples". The views of a streamed fit are themselves a subsample. */
    String describeSamples(int drawnCount) {
        long total = Math.max(analysis.views().samples(), fit().samples());
        return (drawnCount < total ? "a random " + NumberFormats.count(drawnCount) + " of " : "")
                + NumberFormats.count(total, "sample");
    }

    /** Returns the names of the fit's sample groups, which may be none. */
    List<String> getGroups() {
        return getConfounds().groups();
    }

    String getGroupColumn() {
        return getConfounds().findGroupColumn().orElseThrow();
    }

    /** Returns the index of each sample's group, which is 0 if there are no groups. */
    int[] findGroupIndices() {
        return getConfounds().findGroupIndices(analysis.views().get(0));
    }

    /** Every view's confounds hold the sample groups. */
    private ConfoundCoding getConfounds() {
        return fit().scaling(views().get(0)).confounds();
    }

    List<String> getIds(int[] samples) {
        return Arrays.stream(samples).mapToObj(analysis.views().ids()::get).toList();
    }

    double[] correlations() {
        return numbers(outputs.summary().get("correlations"));
    }

    double[] varianceExplained(String view) {
        return numbers(((Map<?, ?>) Objects.requireNonNull(outputs.summary().get("variance_explained"))).get(view));
    }

    /** The values of the components that are shown. */
    double[] first(double[] byComponent) {
        return Arrays.copyOf(byComponent, shown());
    }

    private static double[] numbers(@Nullable Object figure) {
        return ((List<?>) Objects.requireNonNull(figure))
                .stream().mapToDouble(number -> ((Number) number).doubleValue()).toArray();
    }

    /** Such as "a, b and c". */
    public static String listed(List<String> items) {
        int last = items.size() - 1;
        return last < 1
                ? String.join("", items)
                : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
    }
}
