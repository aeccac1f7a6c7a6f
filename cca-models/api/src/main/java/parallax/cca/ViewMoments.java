package parallax.cca;

import java.util.List;
import parallax.BadInputException;
import parallax.Progress;
import parallax.numerics.Moments;
import parallax.numerics.MomentsAccumulator;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;

/**
 * Complete views that are known only by their joint mean and covariance, which is all that most estimators need.
 * Immutable, and of the same size for any number of rows.
 */
public final class ViewMoments {
    /** About this many features x features matrices are alive at once between the rows and a fit. */
    private static final int MATRICES = 10;

    /** Above this, such a matrix has more cells than an array can hold. */
    private static final int MAX_FEATURES = 46_000;

    private static final String FEWER =
            "Use fewer features, or stochastic-ccaey with `batchSize`, which needs no covariance.";

    private final List<ViewLayout> layouts;
    private final Moments joint;

    private ViewMoments(List<ViewLayout> layouts, Moments joint) {
        this.layouts = List.copyOf(layouts);
        this.joint = joint;
    }

    /** Returns the moments of rows that hold these views side by side. */
    public static ViewMoments of(List<ViewLayout> layouts, Moments joint) {
        if (joint.mean().length != ViewLayout.totalWidth(layouts)) {
            throw new BadInputException("The moments have " + joint.mean().length + " features, but the views have "
                    + ViewLayout.totalWidth(layouts) + ".");
        }
        return new ViewMoments(layouts, joint);
    }

    /** Returns the moments of views in memory. */
    public static ViewMoments of(Views views) {
        requireRoom(ViewLayout.of(views));
        return new ViewMoments(ViewLayout.of(views), jointOf(views));
    }

    /** Returns the moments from one pass over a stream. */
    public static ViewMoments of(ViewStream stream, Progress progress) {
        requireRoom(stream.layouts());
        int width = ViewLayout.totalWidth(stream.layouts());
        MomentsAccumulator sum = new MomentsAccumulator(width);
        stream.forEach(blockRows(width), block -> sum.add(jointOf(block)), progress);
        return new ViewMoments(stream.layouts(), sum.moments());
    }

    /** Refuses views whose joint covariance would not fit in this JVM's heap. */
    public static void requireRoom(List<ViewLayout> layouts) {
        double width = layouts.stream().mapToDouble(ViewLayout::width).sum();
        String what = "A fit from the covariance of " + (long) width + " features";
        if (width > MAX_FEATURES) {
            throw new BadInputException(what + " is past the limit of " + MAX_FEATURES + ". " + FEWER);
        }
        Heap.require(MATRICES * width * width, what, FEWER);
    }

    /** Returns how many rows of this width make a block whose products outweigh the cost of merging it. */
    public static int blockRows(int width) {
        return Math.max(width / 2, ViewLayout.rowsPerBlock(width));
    }

    /** Returns the moments of these rows and the other's together. */
    public ViewMoments merge(ViewMoments other) {
        if (!layouts.equals(other.layouts)) {
            throw new BadInputException(
                    "Only moments of the same views, with the same features in the same order, can be merged.");
        }
        return new ViewMoments(layouts, joint.merge(other.joint));
    }

    /** Returns the views' names and features. */
    public List<ViewLayout> layouts() {
        return layouts;
    }

    /** Returns the moments of the views side by side. */
    public Moments joint() {
        return joint;
    }

    /**
     * Returns a few pseudo-rows with the data's mean and correlations. A fit's {@code score}, {@code loadings}, {@code
     * varianceExplained} and mean log-likelihood on them are those on all the rows. They are no data to fit.
     */
    public Views standIns() {
        requireSamples(joint.count());
        if (!Double.isFinite(Vectors.maxAbs(joint.scatterDiagonal()))) {
            throw new BadInputException(
                    "The moments are not finite. Values must be present, finite and small enough to square.");
        }
        return Views.of(ViewLayout.split(layouts, joint.standIns()));
    }

    /** Refuses a {@code count} of samples that has no variance. */
    public static void requireSamples(double count) {
        if (count < 2) {
            throw new BadInputException(
                    "A fit needs at least 2 samples, but there " + (count == 0 ? "are none." : "is only 1."));
        }
    }

    private static Moments jointOf(Views views) {
        return Moments.of(ViewLayout.join(views));
    }
}
