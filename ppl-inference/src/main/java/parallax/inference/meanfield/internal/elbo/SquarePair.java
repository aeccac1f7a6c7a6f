package parallax.inference.meanfield.internal.elbo;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.covariance.PackedWeights;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.LaneInverter;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.einsum.PackedMatrices;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;

/**
 * A term in the inner product of two nodes' squares, with a weight for each pair of their rows: the square of scores times loadings under a
 * mask or a bound. It takes most of such a fit's time, so it is contracted over {@link PackedMatrices}, and a deferred map is applied to the side with fewer rows.
 *
 * @param first the position of one square among the term's uses
 * @param second that of the other
 */
record SquarePair(Term term, int first, int second) {
    /** The pair of squares in a term, if it has that form. */
    static @Nullable SquarePair find(Term term) {
        int[] squares = IntStream.range(0, term.uses().size())
                .filter(use -> term.uses().get(use).is(Statistic.SQUARE))
                .toArray();
        if (squares.length != 2 || term.labels(squares[0]).length != 3 || term.labels(squares[1]).length != 3) {
            return null;
        }
        int[] left = term.labels(squares[0]);
        int[] right = term.labels(squares[1]);
        long rows = 1L << left[0] | 1L << right[0];
        long block = 1L << left[1] | 1L << left[2];
        List<Long> others = IntStream.range(0, term.uses().size())
                .filter(use -> use != squares[0] && use != squares[1])
                .mapToObj(use -> Operand.maskOf(term.labels(use)))
                .toList();
        return Long.bitCount(rows | block) == 4
                        && block == (1L << right[1] | 1L << right[2])
                        && others.stream().noneMatch(labels -> (labels & block) != 0)
                        && others.stream().anyMatch(labels -> (labels & rows) == rows)
                ? new SquarePair(term, squares[0], squares[1])
                : null;
    }

    boolean contains(int use) {
        return use == first || use == second;
    }

    /** Whether the other square than {@code use} has a variational factor that can be packed. */
    boolean hasPackablePartner(int use, VariationalPosterior approximation) {
        return approximation.get(getNode(getPartner(use))) instanceof GaussianFactor factor
                && isPackable(factor.node());
    }

    /** Whether a node is rows of vectors, of a size that gains by packing. */
    static boolean isPackable(Node node) {
        return node.plates().rank() == 1
                && node.block().rank() == 1
                && node.block().size() >= 2
                && node.block().size() <= LaneInverter.MAX_SIZE;
    }

    /** Two operands with the product of the two squares. */
    List<Operand> listOperands(VariationalPosterior approximation) {
        int larger = getSquares(first, approximation).getCount()
                        > getSquares(second, approximation).getCount()
                ? first
                : second;
        PackedMatrices kept = getSquares(larger, approximation);
        DMatrixRMaj map = kept.map();
        PackedMatrices mapped = getSquares(getPartner(larger), approximation)
                .transform(map == null ? null : CommonOps_DDRM.transpose(map, null))
                .applyMap();
        return List.of(createOperand(larger, kept), createOperand(getPartner(larger), mapped));
    }

    /** What multiplies the square at {@code use}, which is that of {@code node}. */
    PackedWeights.Part computeWeights(Node node, int use, VariationalPosterior approximation) {
        int rowCount = node.plates().size();
        int partner = getPartner(use);
        PackedMatrices given = getSquares(partner, approximation);
        PackedMatrices squares = given.getCount() <= rowCount ? given.applyMap() : given;
        int[] labels = getPackedLabels(use);
        // Scales of the rows stay apart, so that their own update finds the product with the rest in the cache.
        BitSet scaling = new BitSet();
        for (int other = 0; other < term.uses().size(); other++) {
            scaling.set(other, (Operand.maskOf(term.labels(other)) & ~(1L << labels[0])) == 0);
        }
        DenseArray scales = Contraction.of(term.listOperands(scaling::get, approximation), 1L << labels[0])
                .times(term.coefficient() / node.multiplicity())
                .arrange(new int[] {labels[0]}, rowCount);
        List<Operand> operands = Monomial.joined(
                term.listOperands(other -> !contains(other) && !scaling.get(other), approximation),
                List.of(createOperand(partner, squares)));
        Operand sums = Contraction.of(operands, Operand.maskOf(labels));
        DenseArray triangles = sums.arrange(labels, rowCount, squares.triangles().sizes[1]);
        return new PackedWeights.Part(
                scales, new PackedMatrices(triangles, squares.map()).applyMap().triangles());
    }

    private int getPartner(int use) {
        return use == first ? second : first;
    }

    private int getNode(int use) {
        return term.uses().get(use).node();
    }

    private PackedMatrices getSquares(int use, VariationalPosterior approximation) {
        return approximation.gaussian(getNode(use)).packSquares();
    }

    /** The labels of a square's rows and of its triangle. */
    private int[] getPackedLabels(int use) {
        return new int[] {term.labels(use)[0], term.labels(first)[1]};
    }

    private Operand createOperand(int use, PackedMatrices squares) {
        return Operand.of(squares.triangles(), getPackedLabels(use));
    }
}
