package parallax.cca.classical.internal.solve;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.FitContext;
import parallax.cca.Options;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.PivotedCholesky;

/** The checks that rest on the views' ranks, which are measured on the correlation scale so that units do not matter. */
public final class Ranks {
    /** A pivot with less than this share of its variance left adds nothing to the rank. */
    static final double TOLERANCE = 1e-11;

    private Ranks() {}

    /** Refuses more components than one of the first {@code viewCount} views has rank. */
    static void requireAtLeast(Problem problem, int viewCount, int k) {
        for (int i = 0; i < viewCount; i++) {
            Design design = problem.design(i);
            require(problem.name(i), k < capacity(problem) && cornerRank(design, k) >= k ? k : of(problem, i), k);
        }
    }

    /** Refuses {@code k} components from a view of lower rank. */
    public static void require(String view, int rank, int k) {
        if (rank < k) {
            throw new BadInputException(Options.LATENT_DIMENSIONS + " is " + k + ", but view \"" + view + "\" has rank "
                    + rank + ". Ask for at most that many components.");
        }
    }

    /**
     * Refuses a fit in which a correlation of 1 is automatic.
     *
     * @param penalties each view's penalty, of which only zero or not matters
     * @param remedy what to change, as a sentence
     */
    public static void refuseTrivial(Problem problem, double[] penalties, String remedy) {
        refuseTrivial(problem, (int) problem.count(), penalties, remedy);
    }

    /** Refuses a fit in which a correlation of 1 is automatic on a subset of {@code samples} rows. */
    public static void refuseTrivial(Problem problem, int samples, double[] penalties, String remedy) {
        int[] widths = problem.widths();
        Arrays.setAll(widths, i -> penalties[i] == 0 ? widths[i] : 0);
        refuse(problem, samples, widths, view -> of(problem, view), remedy);
    }

    /** Refuses a fit in which a correlation of 1 is automatic with this many unpenalised features from each view. */
    public static void refuseTrivial(Problem problem, int[] widths, String remedy) {
        refuse(problem, (int) problem.count(), widths, view -> of(problem, view), remedy);
    }

    /** Refuses a fit in which a correlation of 1 is automatic, where a feature map gives the views these {@code ranks}. */
    public static void refuseTrivialMapped(Problem problem, int[] ranks, double[] penalties, String remedy) {
        int[] widths = new int[ranks.length];
        Arrays.setAll(widths, i -> penalties[i] == 0 ? ranks[i] : 0);
        refuse(problem, (int) problem.count(), widths, view -> ranks[view], remedy);
    }

    private static void refuse(
            Problem problem, int samples, int[] widths, IntUnaryOperator measureRank, String remedy) {
        int capacity = samples - problem.degreesLost();
        if (Arrays.stream(widths).sum() < capacity) {
            return;
        }
        int[] ranks = new int[problem.size()];
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = widths[i] == 0 ? 0 : Math.min(Math.min(capacity, widths[i]), measureRank.applyAsInt(i));
            if (ranks[i] == capacity) {
                throw trivial("View \"" + problem.name(i) + "\" has rank " + ranks[i], samples, remedy);
            }
            for (int j = 0; j < i; j++) {
                if (ranks[i] + ranks[j] > capacity) {
                    String views = "Views \"" + problem.name(j) + "\" and \"" + problem.name(i) + "\"";
                    throw trivial(views + " have ranks " + ranks[j] + " and " + ranks[i], samples, remedy);
                }
            }
        }
    }

    /** Warns of each unpenalised view whose features are linearly dependent. */
    public static void noteDependence(FitContext context, Problem problem, double[] penalties, ClosedForm whitened) {
        for (int i = 0; i < problem.size(); i++) {
            int varying = problem.design(i).varying();
            if (penalties[i] == 0 && whitened.whitener(i).rank() < varying) {
                context.warn("The " + varying + " varying features of view \"" + problem.name(i) + "\" have rank "
                        + whitened.whitener(i).rank()
                        + ". The fit uses that rank, and features that repeat others share their weight.");
            }
        }
    }

    private static BadInputException trivial(String ranks, int samples, String remedy) {
        return new BadInputException(ranks + " with only " + samples
                + " samples, so an unpenalised correlation of 1 is automatic and means nothing. " + remedy);
    }

    private static int capacity(Problem problem) {
        return (int) problem.count() - problem.degreesLost();
    }

    private static int of(Problem problem, int view) {
        Design design = problem.design(view).scaled(problem.design(view).normalizers(1));
        DMatrixRMaj gram = design.columns() > design.rows() ? Products.rowGram(design) : Products.gram(design);
        return Math.min(capacity(problem), PivotedCholesky.of(gram, TOLERANCE).rank());
    }

    /** Returns a cheap lower bound, which settles the usual case without a pass over the data. */
    private static int cornerRank(Design design, int k) {
        int side = 2 * k + 10;
        LazyMatrix.Block corner =
                new LazyMatrix.Block(0, Math.min(side, design.rows()), 0, Math.min(side, design.columns()));
        return PivotedCholesky.of(Products.gram(design.toMatrix(corner)), 1e-6).rank();
    }
}
