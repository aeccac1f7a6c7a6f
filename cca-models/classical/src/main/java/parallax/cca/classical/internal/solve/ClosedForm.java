package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * The eigenproblems behind every closed form, on views whitened by B<sub>i</sub> = (1 - c<sub>i</sub>)S<sub>ii</sub> +
 * c<sub>i</sub>I. They differ only in how much of the diagonal blocks of S they keep, and in the scale of the answer.
 */
public final class ClosedForm {
    /** Under this ratio to the largest singular value, a truncated decomposition has lost half the digits. */
    private static final double WELL_SEPARATED = 1e-4;

    /** The blocks of a symmetric matrix, by the indices of two views. */
    @FunctionalInterface
    interface Blocks {
        DMatrixRMaj compute(int i, int j);
    }

    private final Covariance covariance;
    private final double[] ridges;
    private final List<Whitener> whiteners = new ArrayList<>();
    private final int views;
    private final int k;

    /**
     * Whitens the views for {@code k} components.
     *
     * @throws BadInputException if a view has lower rank
     */
    public ClosedForm(Covariance covariance, double[] ridges, int k) {
        this.covariance = covariance;
        this.ridges = ridges;
        this.k = k;
        views = ridges.length;
        for (int i = 0; i < views; i++) {
            whiteners.add(Whitener.of(covariance.block(i, i), 1 - ridges[i], ridges[i]));
            Ranks.require(covariance.names().get(i), whiteners.get(i).rank(), k);
        }
    }

    private ClosedForm(ClosedForm whitened, int k) {
        covariance = whitened.covariance;
        ridges = whitened.ridges;
        views = whitened.views;
        whiteners.addAll(whitened.whiteners);
        this.k = k;
    }

    /** Returns the same problem for {@code count} components, or as many as the views have rank. */
    public ClosedForm withAtMost(int count) {
        return new ClosedForm(this, whiteners.stream().mapToInt(Whitener::rank).reduce(count, Math::min));
    }

    /** Solves a problem of any shape: reduces it, applies {@code form}, and lifts the answer. */
    public static Solution solve(Problem problem, double[] ridges, int k, Function<ClosedForm, Solution> form) {
        Reduction reduction = problem.reduced(ridges);
        return reduction.lift(form.apply(new ClosedForm(reduction.problem().covariance(), ridges, k)));
    }

    /** Returns a view's whitener. */
    public Whitener whitener(int view) {
        return whiteners.get(view);
    }

    /** Returns the top solutions of (S - D)v = lambda Bv, with the mean over views of w'Bw equal to one. */
    public Solution multiset() {
        return whitenedMultiset().map((i, u) -> whitener(i).weights(u));
    }

    /** Returns {@link #multiset} in whitened coordinates. */
    public Solution whitenedMultiset() {
        if (views > 2) {
            return top(0, Vectors.filled(views, 1))
                    .map((i, u) -> Matrices.scaledColumns(u, Vectors.filled(k, Math.sqrt(views))));
        }
        DMatrixRMaj cross = whitened(0, 1);
        Svd svd = Svd.top(cross, k);
        if (svd.values()[k - 1] < WELL_SEPARATED * svd.values()[0]) {
            svd = Svd.of(cross);
        }
        List<DMatrixRMaj> weights = List.of(Matrices.firstColumns(svd.u(), k), Matrices.firstColumns(svd.v(), k));
        return new Solution(weights, Arrays.copyOf(svd.values(), k), Double.NaN, 0, true);
    }

    /** Returns the global minimum of the Eckart-Young loss; all ridges must be equal. */
    public Solution eckartYoung() {
        double c = ridges[0];
        if (c == 0 || c == 1) { // Then the diagonal blocks only shift the eigenvalues.
            return EckartYoung.fromMultiset(multiset(), 1 - c);
        }
        Solution top = top(1 - c, Vectors.filled(views, 1));
        double[] scales = Vectors.filled(k, Math.sqrt(views));
        return EckartYoung.fromMultiset(top.map((i, u) -> whitener(i).weights(Matrices.scaledColumns(u, scales))), 0);
    }

    /** Returns each view's ridge regression onto Carroll's shared latent, with the eigenvalues of Q. */
    public Solution generalized(double[] viewWeights) {
        Solution top = top(1, viewWeights);
        return top.map((i, u) -> {
            double[] scales = Arrays.stream(top.eigenvalues())
                    .map(q -> Math.sqrt(q / viewWeights[i]))
                    .toArray();
            return whitener(i).weights(Matrices.scaledColumns(u, scales));
        });
    }

    /** Returns unit eigenvectors of the whitened covariance, with its diagonal blocks and its views weighted. */
    private Solution top(double diagonalShare, double[] viewWeights) {
        return decompose(whiteners.stream().mapToInt(Whitener::rank).toArray(), k, diagonalShare != 0, (i, j) -> {
            DMatrixRMaj block = i == j && ridges[i] == 0
                    ? CommonOps_DDRM.identity(whitener(i).rank())
                    : whitened(i, j);
            Vectors.scale(Math.sqrt(viewWeights[i] * viewWeights[j]) * (i == j ? diagonalShare : 1), block.data);
            return block;
        });
    }

    /** Returns the directions of the first component of {@link #whitenedMultiset}, up to their lengths, from the blocks above the diagonal. */
    static List<DMatrixRMaj> findFirstDirections(int[] ranks, Blocks blocks) {
        if (ranks.length > 2) {
            return decompose(ranks, 1, false, blocks).weights();
        }
        DMatrixRMaj cross = blocks.compute(0, 1);
        boolean isTall = ranks[0] >= ranks[1];
        DMatrixRMaj shortSide = SymmetricEigen.top(Products.repeated(cross, isTall, cross, !isTall), 1)
                .vectors();
        DMatrixRMaj longSide = Products.repeated(cross, !isTall, shortSide);
        return isTall ? List.of(longSide, shortSide) : List.of(shortSide, longSide);
    }

    /** Returns the leading eigenvectors, by view, of the symmetric matrix with these upper blocks. */
    private static Solution decompose(int[] ranks, int k, boolean hasDiagonal, Blocks blocks) {
        int[] starts = new int[ranks.length + 1];
        for (int i = 0; i < ranks.length; i++) {
            starts[i + 1] = starts[i] + ranks[i];
        }
        DMatrixRMaj joint = new DMatrixRMaj(starts[ranks.length], starts[ranks.length]);
        for (int i = 0; i < ranks.length; i++) {
            for (int j = hasDiagonal ? i : i + 1; j < ranks.length; j++) {
                CommonOps_DDRM.insert(blocks.compute(i, j), joint, starts[i], starts[j]);
            }
        }
        Matrices.mirrorUpper(joint);
        SymmetricEigen eigen = SymmetricEigen.top(joint, k);
        List<DMatrixRMaj> parts = new ArrayList<>();
        for (int i = 0; i < ranks.length; i++) {
            parts.add(Matrices.rows(eigen.vectors(), starts[i], ranks[i]));
        }
        return new Solution(parts, eigen.values(), Double.NaN, 0, true);
    }

    private DMatrixRMaj whitened(int i, int j) {
        return whitener(j).whitenColumns(whitener(i).whiten(covariance.block(i, j)));
    }
}
