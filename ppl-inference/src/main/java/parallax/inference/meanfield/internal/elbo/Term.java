package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.einsum.StreamedTable.LowRankFactors;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.model.Site;
import parallax.tensor.Dim;

/** One monomial of a site's log density, summed along all of its axes, in which each node occurs at most once. */
public final class Term {

    private final Site site;
    private final Monomial monomial;
    private final int[][] labels;

    /** For each use, the axes that anything else runs along. */
    private final BitSet[] shared;

    private final double coefficient;
    private final @Nullable SquarePair squarePair;

    public Term(Site site, Monomial monomial) {
        this.site = site;
        this.monomial = monomial;
        List<Use> uses = monomial.uses();
        labels = new int[uses.size()][];
        int[] occurrences = new int[monomial.summed().size()];
        for (int i = 0; i < labels.length; i++) {
            List<Axis> axes = uses.get(i).axes();
            labels[i] = new int[axes.size()];
            for (int axis = 0; axis < axes.size(); axis++) {
                labels[i][axis] = monomial.summed().indexOf(axes.get(axis));
                occurrences[labels[i][axis]]++;
            }
        }
        shared = new BitSet[uses.size()];
        for (int i = 0; i < labels.length; i++) {
            shared[i] = new BitSet();
            for (int axis = 0; axis < labels[i].length; axis++) {
                shared[i].set(axis, occurrences[labels[i][axis]] > 1);
            }
        }
        double repeats = 1;
        for (int label = 0; label < occurrences.length; label++) {
            repeats *=
                    occurrences[label] == 0 ? monomial.summed().get(label).dim().size() : 1;
        }
        coefficient = monomial.coefficient() * repeats;
        squarePair = SquarePair.find(this);
    }

    public Site site() {
        return site;
    }

    public Monomial monomial() {
        return monomial;
    }

    public List<Use> uses() {
        return monomial.uses();
    }

    public Term with(Monomial other) {
        return new Term(site, other);
    }

    public boolean isLikelihood() {
        return site instanceof Site.Observed;
    }

    /** The position of a node among the uses, or -1. */
    public int positionOf(int node) {
        for (int i = 0; i < labels.length; i++) {
            if (uses().get(i).node() == node) {
                return i;
            }
        }
        return -1;
    }

    /** The use of a node, if the term has one. */
    public @Nullable Use findUse(int node) {
        int position = positionOf(node);
        return position < 0 ? null : uses().get(position);
    }

    /** See {@link Use#listAxes}; none if the term does not use {@code node}. */
    public List<Axis> listAxes(Node node, Dim dim) {
        Use use = findUse(node.id());
        return use == null ? List.of() : use.listAxes(node, dim);
    }

    /** Whether anything else runs along an axis of a use. */
    boolean isShared(int use, int axis) {
        return shared[use].get(axis);
    }

    int[] labels(int use) {
        return labels[use];
    }

    double coefficient() {
        return coefficient;
    }

    Optional<SquarePair> findSquarePair() {
        return Optional.ofNullable(squarePair);
    }

    /** The other uses that an axis of a use runs along, directly or through further axes of theirs. */
    BitSet findConnectedUses(int use, int axis) {
        BitSet connected = new BitSet();
        long reached = 1L << labels[use][axis];
        for (int other = 0; other < labels.length; other++) {
            if (other != use && !connected.get(other) && (Operand.maskOf(labels[other]) & reached) != 0) {
                connected.set(other);
                reached |= Operand.maskOf(labels[other]);
                other = -1;
            }
        }
        return connected;
    }

    public double expectation(VariationalPosterior approximation) {
        double sum = 0;
        for (Operand part : contract(use -> true, 0, approximation)) {
            sum += part.number();
        }
        return coefficient * sum;
    }

    /** The part of the {@link #expectation} at each index of {@code axis}. */
    public double[] computeExpectationAlong(Axis axis, VariationalPosterior approximation) {
        int[] label = {monomial.summed().indexOf(axis)};
        DenseArray sums = DenseArray.zeros(axis.dim().size());
        // A use that alone runs along the axis would otherwise be summed along it.
        Term marked = with(monomial.with(
                Monomial.joined(uses(), List.of(new Use(new Atom.Known(sums, false), List.of(axis))))));
        for (Operand part : marked.contract(use -> use < labels.length, Operand.maskOf(label), approximation)) {
            Loops.add(Operand.of(sums, label), part.times(coefficient), Operand.ONE);
        }
        return sums.cells;
    }

    /** Whether the use of {@code table}, a node over rows and columns, is the only one along both. */
    public boolean separates(Node table) {
        int use = positionOf(table.id());
        long both = Operand.maskOf(labels[use]);
        return IntStream.range(0, labels.length)
                .allMatch(other -> other == use || (Operand.maskOf(labels[other]) & both) != both);
    }

    /** Parts whose sum multiplies a {@code table} that the term {@link #separates}. */
    public List<LowRankFactors> factorize(Node table, VariationalPosterior approximation) {
        int use = positionOf(table.id());
        return expand(other -> other != use, approximation).stream()
                .map(product -> LowRankFactors.of(
                        Monomial.joined(product, List.of(Operand.ONE.times(coefficient))),
                        labels[use],
                        table.sizes(Statistic.VALUE)))
                .toList();
    }

    /** Parts whose sum multiplies one use, under that use's {@link #labels}. */
    List<Contraction.Pair> weightsOf(int use, VariationalPosterior approximation) {
        List<Contraction.Pair> parts = new ArrayList<>();
        for (List<Operand> product : expand(other -> other != use, approximation)) {
            parts.add(Contraction.ofAllButLast(product, Operand.maskOf(labels[use]))
                    .times(coefficient));
        }
        return parts;
    }

    /** Parts whose sum is the product of the {@code included} uses along the {@code kept} labels, without the coefficient. */
    List<Operand> contract(IntPredicate included, long kept, VariationalPosterior approximation) {
        List<Operand> parts = new ArrayList<>();
        for (List<Operand> product : expand(included, approximation)) {
            parts.add(Contraction.of(product, kept));
        }
        return parts;
    }

    /**
     * For a term in the diagonal of the square of a node with one plate, along the last dimension of its block, the matrix that each diagonal cell comes from: the whole square, summed
     * with that cell's weights. There is one matrix for all if the weights are alike.
     *
     * @param omitted a use to leave out of the weights, or -1
     */
    public DenseArray weightedSquares(int square, int omitted, VariationalPosterior approximation) {
        int rank = labels[square].length;
        int[] apart = labels[square].clone();
        int[] result = {apart[rank - 1], Monomial.MAX_AXES, Monomial.MAX_AXES + 1};
        apart[rank / 2] = result[1];
        apart[rank - 1] = result[2];
        DenseArray whole = array(square, approximation);
        List<Operand> parts = expand(use -> use != square && use != omitted, approximation).stream()
                .map(product -> Contraction.of(
                        Monomial.joined(product, List.of(Operand.of(whole, apart))), Operand.maskOf(result)))
                .toList();
        int count = parts.stream().mapToInt(part -> part.size(result[0])).max().orElseThrow();
        DenseArray squares = DenseArray.zeros(count, whole.sizes[rank - 1], whole.sizes[rank - 1]);
        parts.forEach(part -> Loops.add(Operand.of(squares, result), part.times(coefficient), Operand.ONE));
        if (rank == 3) {
            return squares;
        }
        // The product of two steps of a chain is not symmetric.
        int k = whole.sizes[rank - 1];
        return squares.generate(
                cell -> (squares.cells[cell] + squares.cells[cell - cell % (k * k) + cell % k * k + cell / k % k]) / 2);
    }

    /** The product of the {@code included} uses as a sum of products of operands. */
    private List<List<Operand>> expand(IntPredicate included, VariationalPosterior approximation) {
        if (squarePair != null
                && included.test(squarePair.first())
                && included.test(squarePair.second())
                && squarePair.hasPackablePartner(squarePair.first(), approximation)
                && squarePair.hasPackablePartner(squarePair.second(), approximation)) {
            return List.of(Monomial.joined(
                    listOperands(included.and(use -> !squarePair.contains(use)), approximation),
                    squarePair.listOperands(approximation)));
        }
        List<List<Operand>> sum = List.of(List.of());
        int spareLabel = Monomial.MAX_AXES + 2;
        for (int i = 0; i < labels.length; i++) {
            if (included.test(i)) {
                Use use = uses().get(i);
                List<List<Operand>> parts = use.is(Statistic.SQUARE)
                                && approximation.get(use.node()) instanceof GaussianFactor gaussian
                                && spareLabel < Long.SIZE
                        ? gaussian.factorSquare(shared[i], labels[i], spareLabel++)
                        : List.of(List.of(Operand.of(array(i, approximation), labels[i])));
                List<List<Operand>> products = new ArrayList<>();
                for (List<Operand> product : sum) {
                    for (List<Operand> part : parts) {
                        products.add(Monomial.joined(product, part));
                    }
                }
                sum = products;
            }
        }
        return sum;
    }

    /** One operand for each of the {@code included} uses. */
    List<Operand> listOperands(IntPredicate included, VariationalPosterior approximation) {
        return IntStream.range(0, labels.length)
                .filter(included)
                .mapToObj(use -> Operand.of(array(use, approximation), labels[use]))
                .toList();
    }

    private DenseArray array(int use, VariationalPosterior approximation) {
        Atom atom = uses().get(use).atom();
        if (atom instanceof Atom.Expected expected) {
            VariationalFactor variationalFactor = approximation.get(expected.node());
            return expected.statistic() == Statistic.SQUARE
                    ? variationalFactor.expectedSquare(shared[use])
                    : variationalFactor.expected(expected.statistic());
        }
        return ((Atom.Known) atom).array();
    }
}
