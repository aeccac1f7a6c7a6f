package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import parallax.cca.Table;
import parallax.cca.sparse.SparseFit;
import parallax.numerics.internal.Vectors;

/** The features of all views, ranked by their correlation with each component. */
final class TopFeatures {
    /** The length of each ranking, which bounds the features that one view and component can give. */
    private static final int RANKING_LENGTH = 200;

    /** A feature, by the index of its view and its index among that view's features in the fit. */
    record Feature(int view, int index) {
        // The generated equals and hashCode take a cold JVM 20 ms to link.
        @Override
        public boolean equals(Object other) {
            return other instanceof Feature feature && view == feature.view && index == feature.index;
        }

        @Override
        public int hashCode() {
            return 31 * index + view;
        }
    }

    private final Results results;
    private final List<Table> correlations = new ArrayList<>();

    /** By component and view: the indices of the top features, in order; none where the component is not active. */
    private final int[][][] rankings;

    TopFeatures(Results results) {
        this.results = results;
        for (String view : results.views()) {
            // A view's own score on a factor that is not active in it is noise, so factor models use the joint scores.
            correlations.add(
                    results.isGenerative() && results.views().size() > 1
                            ? results.fit()
                                    .scaling(view)
                                    .loadings(results.analysis().views().get(view), results.table("scores"))
                            : results.table("loadings_" + view));
        }
        rankings = new int[results.shown()][correlations.size()][0];
        for (int view = 0; view < correlations.size(); view++) {
            String name = results.views().get(view);
            // Otherwise features with few observations would lead, since their correlations are large by chance.
            double[] rootCounts = results.fit()
                    .scaling(name)
                    .countObserved(results.analysis().views().get(name));
            Arrays.setAll(rootCounts, feature -> Math.sqrt(rootCounts[feature]));
            for (int component = 0; component < rankings.length; component++) {
                if (results.isActive(name, component)) {
                    double[] values = Vectors.product(correlations.get(view).column(component), rootCounts);
                    rankings[component][view] =
                            findLargest(maskUnselected(results, name, component, values), RANKING_LENGTH);
                }
            }
        }
    }

    /** Returns the indices of the {@code count} non-zero values furthest from zero, in order. One pass suits very many values. */
    static int[] findLargest(double[] values, int count) {
        int[] top = new int[count + 1];
        int found = 0;
        for (int i = 0; i < values.length; i++) {
            double size = Math.abs(values[i]);
            if (size > 0) {
                int slot = found;
                for (; slot > 0 && Math.abs(values[top[slot - 1]]) < size; slot--) {
                    top[slot] = top[slot - 1];
                }
                top[slot] = i;
                found = Math.min(found + 1, count);
            }
        }
        return Arrays.copyOf(top, found);
    }

    /** Sets to zero the {@code values} of the features that a sparse fit did not select for {@code component}. */
    static double[] maskUnselected(Results results, String view, int component, double[] values) {
        if (results.fit() instanceof SparseFit sparse) {
            double[] direction = sparse.directions(view).column(component);
            Arrays.setAll(values, feature -> direction[feature] == 0 ? 0 : values[feature]);
        }
        return values;
    }

    /** Returns up to {@code count} features, taken in turn from each of the components in [from, to) and each view in which it is active. */
    List<Feature> select(int from, int to, int count) {
        Set<Feature> selected = new LinkedHashSet<>();
        for (int rank = 0; rank < RANKING_LENGTH && selected.size() < count; rank++) {
            for (int component = from; component < to; component++) {
                for (int view = 0; view < correlations.size(); view++) {
                    if (rank < rankings[component][view].length && selected.size() < count) {
                        selected.add(new Feature(view, rankings[component][view][rank]));
                    }
                }
            }
        }
        return List.copyOf(selected);
    }

    double getCorrelation(Feature feature, int component) {
        return correlations.get(feature.view).get(feature.index, component);
    }

    String getViewName(Feature feature) {
        return results.views().get(feature.view);
    }

    String getDisplayName(Feature feature) {
        return results.getDisplayName(getViewName(feature), feature.index);
    }
}
