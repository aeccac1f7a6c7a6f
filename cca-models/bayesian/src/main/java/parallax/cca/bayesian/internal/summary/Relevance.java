package parallax.cca.bayesian.internal.summary;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.archive.ModelState;

/**
 * What ARD found, with a row for each view and a column for each component.
 *
 * @param precisions the posterior mean precision of the loadings, on the fitted scale
 * @param active whether each component is active in each view
 * @param inclusions for the index of each view with sparse loadings, the inclusion probabilities, with a row for each feature
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Relevance(DMatrixRMaj precisions, boolean[][] active, Map<Integer, DMatrixRMaj> inclusions) {
    public static Relevance restore(ModelState state, int[] featureCounts, int components) {
        int views = featureCounts.length;
        DMatrixRMaj flags = state.matrix("active", views, components);
        boolean[][] active = new boolean[views][components];
        for (int cell = 0; cell < flags.getNumElements(); cell++) {
            active[cell / components][cell % components] = flags.get(cell) != 0;
        }
        Map<Integer, DMatrixRMaj> inclusions = new TreeMap<>();
        for (int view = 0; view < views; view++) {
            if (state.has(getInclusionKey(view))) {
                inclusions.put(view, state.matrix(getInclusionKey(view), featureCounts[view], components));
            }
        }
        return new Relevance(state.matrix("precisions", views, components), active, inclusions);
    }

    public void save(ModelState.Builder state) {
        DMatrixRMaj flags = precisions.createLike();
        Arrays.setAll(flags.data, cell -> active[cell / flags.numCols][cell % flags.numCols] ? 1 : 0);
        state.matrix("precisions", precisions).matrix("active", flags);
        inclusions.forEach((view, probabilities) -> state.matrix(getInclusionKey(view), probabilities));
    }

    private static String getInclusionKey(int view) {
        return "inclusion_" + view;
    }
}
