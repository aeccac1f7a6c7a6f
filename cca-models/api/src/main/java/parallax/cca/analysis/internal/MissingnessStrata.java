package parallax.cca.analysis.internal;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.internal.statistics.Grouping;

/**
 * The rows that a permutation may exchange when cells are filled. A filled row has the less variance the more cells it
 * lacks. If the same samples lack many cells in two views, free permutations take that for a link between the views.
 */
public final class MissingnessStrata {
    /** The widest range of the logarithm of the number of observed cells within a stratum. */
    private static final double MAX_WIDTH = 0.15;

    private MissingnessStrata() {}

    /** Returns, for each view, the {@code blocks} split by the rows' numbers of observed cells, if two or more views lack cells. */
    public static List<List<int[]>> split(List<int[]> blocks, Views views) {
        List<View> all = views.names().stream().map(views::get).toList();
        boolean isShared = isShared(views);
        return all.stream().map(view -> isShared ? split(blocks, view) : blocks).toList();
    }

    /** Whether two or more views lack cells. */
    public static boolean isShared(Views views) {
        return views.names().stream()
                        .filter(name -> !views.get(name).isComplete())
                        .count()
                > 1;
    }

    private static List<int[]> split(List<int[]> blocks, View view) {
        // The eigenvalues of a wide view's noise spread by about sqrt(n / p), which hides only smaller differences
        // between rows.
        double width = Math.min(MAX_WIDTH, Math.sqrt((double) view.samples() / view.features()));
        return blocks.stream()
                .flatMap(block -> Grouping.groupByKey(block.length, index ->
                                (int) (Math.log(view.features() / countObserved(view, block[index])) / width))
                        .stream()
                        .map(stratum -> Arrays.stream(stratum)
                                .map(index -> block[index])
                                .toArray()))
                .toList();
    }

    private static double countObserved(View view, int row) {
        return (double) IntStream.range(0, view.features())
                .filter(column -> !Double.isNaN(view.get(row, column)))
                .count();
    }
}
