package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.Scores;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.internal.ViewEnrichment;
import parallax.numerics.internal.labels.Labels;

/**
 * Tests whether the loadings of a set of features lie above or below those of the view's other features. It is CAMERA (Wu
 * and Smyth 2012) on Fisher's z of the loadings, which stays calibrated where a set's features are correlated. Immutable.
 *
 * <pre>{@code
 * Enrichment enrichment = GeneSetTest.of(GeneSetReader.read(Path.of("pathways.gmt"))).test(fit, views);
 * }</pre>
 */
public final class GeneSetTest {
    private static final int DEFAULT_MIN_SET_SIZE = 5;

    private final Map<String, List<String>> sets;
    private final DisplayNames displayNames;
    private final int minSetSize;

    private GeneSetTest(Map<String, List<String>> sets, DisplayNames displayNames, int minSetSize) {
        this.sets = sets;
        this.displayNames = displayNames;
        this.minSetSize = minSetSize;
    }

    /** Returns the test of these sets, which {@code membersBySet} has by name. */
    public static GeneSetTest of(Map<String, ? extends Collection<String>> membersBySet) {
        if (membersBySet.isEmpty()) {
            throw new BadInputException("There are no gene sets to test.");
        }
        Map<String, List<String>> sets = new LinkedHashMap<>();
        membersBySet.forEach((name, members) -> sets.put(name, List.copyOf(members)));
        return new GeneSetTest(sets, DisplayNames.NONE, DEFAULT_MIN_SET_SIZE);
    }

    /** Lets a set's members match features by these names, as well as by id. */
    public GeneSetTest displayNames(DisplayNames names) {
        return new GeneSetTest(sets, names, minSetSize);
    }

    /** Tests a set in a view only if it has this many of the view's features; 5 by default. */
    public GeneSetTest minSetSize(int size) {
        if (size < 2) {
            throw new BadInputException("`minSetSize` must be at least 2, not " + size + ".");
        }
        return new GeneSetTest(sets, displayNames, size);
    }

    /**
     * Checks, before a long fit, that some set can be tested in some view.
     *
     * @throws BadInputException with examples of the sets' members and of the features, otherwise
     */
    public void requireOverlap(Views views) {
        int largestOverlap = 0;
        StringJoiner examples = new StringJoiner("; ");
        for (View view : views) {
            for (int[] indices : ViewEnrichment.matchSets(sets, view.featureNames(), createNameLookup(view))
                    .values()) {
                if (ViewEnrichment.isTestable(indices.length, view.features(), minSetSize)) {
                    return;
                }
                largestOverlap = Math.max(largestOverlap, indices.length);
            }
            examples.add(view.name() + " has "
                    + Labels.sample(view.featureNames().stream()
                            .map(createNameLookup(view))
                            .toList()));
        }
        if (largestOverlap >= minSetSize) {
            throw new BadInputException("Each gene set with at least " + minSetSize
                    + " of a view's features leaves fewer than 2 others to compare them with. Use smaller sets.");
        }
        List<String> members =
                sets.values().stream().flatMap(List::stream).distinct().toList();
        throw new BadInputException((largestOverlap == 0
                        ? "No member of a gene set is a feature."
                        : "No gene set has " + minSetSize + " of a view's features; the largest overlap is "
                                + largestOverlap + ".")
                + " The sets have " + Labels.sample(members) + "; " + examples
                + ". Use sets with the same kind of id, or map the features to theirs with `displayNames`."
                + (largestOverlap < 2 ? "" : " For small sets, lower `minSetSize`."));
    }

    /** Tests every set on every component, in each view that has enough of its members. A factor model's joint scores are used. */
    public Enrichment test(FittedModel fit, Views views) {
        requireOverlap(views);
        Scores scores = fit.transform(views);
        List<ViewEnrichment.Row> rows = new ArrayList<>();
        for (View view : views) {
            rows.addAll(new ViewEnrichment(fit, views, view, sets, createNameLookup(view), minSetSize)
                    .test(scores.joint().orElseGet(() -> scores.view(view.name()))));
        }
        return adjustPValues(rows);
    }

    /** The step-up adjustment of Benjamini and Hochberg. */
    private static Enrichment adjustPValues(List<ViewEnrichment.Row> rows) {
        rows.sort(Comparator.comparingDouble(row -> row.outcome().pValue()));
        Enrichment.Result[] results = new Enrichment.Result[rows.size()];
        double rate = 1;
        for (int rank = rows.size(); rank >= 1; rank--) {
            ViewEnrichment.Row row = rows.get(rank - 1);
            rate = Math.min(rate, row.outcome().pValue() * rows.size() / rank);
            results[rank - 1] = new Enrichment.Result(
                    row.view(),
                    row.component(),
                    row.set(),
                    row.size(),
                    row.meanLoading(),
                    row.outcome().correlation(),
                    row.outcome().statistic(),
                    row.outcome().pValue(),
                    rate);
        }
        return new Enrichment(Arrays.asList(results));
    }

    private UnaryOperator<String> createNameLookup(View view) {
        return featureId -> displayNames.getName(view.name(), featureId);
    }
}
