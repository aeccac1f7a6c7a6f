package parallax.cca.internal.spi;

import java.util.List;
import java.util.function.Function;
import parallax.cca.Options;
import parallax.cca.Views;

/** An estimator that scores a permutation of the rows without repeating the work that depends on one view alone. */
public interface PermutableEstimator {
    /**
     * Returns a thread-safe function from a row order for each view to the first component's training correlation at each of
     * the {@code settings}. The first view's order is the identity, the views are complete, and the settings neither filter nor scale them.
     */
    Function<int[][], double[]> preparePermutations(Views views, List<Options> settings);
}
