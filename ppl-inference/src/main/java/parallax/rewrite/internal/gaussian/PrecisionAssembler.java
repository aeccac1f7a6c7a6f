package parallax.rewrite.internal.gaussian;

import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.sparse.SparseFactorization;
import parallax.numerics.internal.PairIndex;
import parallax.numerics.internal.linalg.MinimumDegree;
import parallax.numerics.internal.linalg.SparseLdl;
import parallax.numerics.internal.linalg.SparsePattern;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Collects the sparse matrix Q and the vector b of a log density b'x - x'Qx / 2, where x is the deviation from an origin, and the
 * multipliers that define its states.
 */
final class PrecisionAssembler {
    static final String TOO_COSTLY = "factorising its precision matrix would cost more than it saves";

    /** Bounds the memory of the sums. */
    private static final int MAX_SUMMANDS = 20_000_000;

    /** Bounds the pairs of terms in a product, each of which takes a pass over its cells. */
    private static final int MAX_PAIRS = 2500;

    @FunctionalInterface
    private interface CellVisitor {
        void visit(SparseSum.Combination combination, int first, int second, int unknownCell, double known);
    }

    /** Two nodes, the larger first, for a cell of the matrix; a state and the complement of its parent, for a multiplier. */
    private final PairIndex targets = new PairIndex();

    private final SparseSum matrix = new SparseSum();
    private final LinearForms forms;
    private final List<Product> products;
    private final double maxOperations;
    /** For each node the one that it is a copy of, or else itself. */
    private final int[] originals;

    private final SparseFactorization factorization;
    private final Expr values;

    /**
     * Assembles and orders Q. It is declined if its factorisation takes more than {@code maxOperations} multiply-adds.
     *
     * @param previous an assembler for the same variables, whose order is reused if its matrix has the same cells
     */
    PrecisionAssembler(
            List<Expr> variables, List<Product> products, double maxOperations, @Nullable PrecisionAssembler previous)
            throws RewriteNotApplicableException {
        forms = new LinearForms(variables);
        this.products = products;
        this.maxOperations = maxOperations;
        for (Product product : products) {
            if (forms.findTerms(product.left()).size()
                            * forms.findTerms(product.right()).size()
                    > MAX_PAIRS) {
                throw createCostException();
            }
        }
        originals = IntStream.range(0, forms.getNodeCount()).toArray();
        findCopies();
        visitDefinitions(matrix, (sum, state, parent, cell, known) -> {
            // A copy has the node of its only parent.
            if (state != parent) {
                sum.add(targets.add(state, ~parent), cell, known);
            }
        });
        for (Product product : products) {
            addToMatrix(product);
        }
        factorization = previous != null && hasSameCells(previous)
                ? previous.factorization
                : new SparseFactorization(new SparseLdl(findPattern()));
        values = assembleMatrix(factorization.ldl().getPattern(), factorization.getValueDim());
    }

    private boolean hasSameCells(PrecisionAssembler other) {
        return forms.getNodeCount() == other.forms.getNodeCount()
                && targets.size() == other.targets.size()
                && IntStream.range(0, targets.size())
                        .allMatch(target -> targets.getFirst(target) == other.targets.getFirst(target)
                                && targets.getSecond(target) == other.targets.getSecond(target));
    }

    /** Finds the states that only repeat another node, as the lags of an autoregression or a season do. */
    private void findCopies() throws RewriteNotApplicableException {
        SparseSum scratch = new SparseSum();
        SparseSum.Combination knownSum = scratch.getCombination(Coefficient.ONE.unknown());
        int[] sources = originals.clone();
        int[] parentCounts = new int[sources.length];
        visitDefinitions(
                scratch,
                (sum, state, parent, cell, known) -> sources[state] =
                        ++parentCounts[state] == 1 && sum.equals(knownSum) && known == 1 ? parent : state);
        for (int node = 0; node < sources.length; node++) {
            while (sources[sources[node]] != sources[node]) {
                sources[node] = sources[sources[node]];
            }
        }
        System.arraycopy(sources, 0, originals, 0, sources.length);
    }

    private void addToMatrix(Product product) throws RewriteNotApplicableException {
        boolean isSquare = product.left().equals(product.right());
        List<LinearTerm> left = forms.findTerms(product.left());
        List<LinearTerm> right = forms.findTerms(product.right());
        Coefficient weight = Coefficient.of(product.weight());
        for (int j = 0; j < right.size(); j++) {
            LinearTerm second = right.get(j).renameSummed();
            for (int i = isSquare ? j : 0; i < left.size(); i++) {
                // A square has each product of two different terms twice.
                int count = isSquare && i != j ? 2 : 1;
                visitCells(
                        left.get(i).times(weight),
                        second,
                        product.domain(),
                        matrix,
                        (sum, a, b, cell, known) -> sum.add(
                                targets.add(Math.max(a, b), Math.min(a, b)), cell, (a == b ? -2 : -1) * count * known));
            }
        }
    }

    private void addGradient(SparseSum vector, Product product, Expr factor, Expr offset, int count)
            throws RewriteNotApplicableException {
        LinearTerm weightedOffset = LinearTerm.ofOffset(offset).times(Coefficient.of(product.weight()));
        for (LinearTerm term : forms.findTerms(factor)) {
            visitCells(
                    term,
                    weightedOffset,
                    product.domain(),
                    vector,
                    (sum, node, none, cell, known) -> sum.add(node, cell, count * known));
        }
    }

    private void visitDefinitions(SparseSum sum, CellVisitor visitor) throws RewriteNotApplicableException {
        for (LinearForms.Definition definition : forms.getDefinitions()) {
            for (LinearTerm term : definition.terms()) {
                visitCells(definition.state(), term, definition.domain(), sum, visitor);
            }
        }
    }

    /** Visits the cells that are not zero in the product of two terms, summed along whatever does not choose their nodes. */
    private void visitCells(LinearTerm first, LinearTerm second, Shape domain, SparseSum sum, CellVisitor visitor)
            throws RewriteNotApplicableException {
        if (first.summed().cells() * second.summed().cells() > maxOperations) {
            throw createCostException();
        }
        Shape cells = first.column().shape().with(second.column().shape());
        Coefficient.requireSize(cells);
        Shape summed = domain.with(first.summed()).with(second.summed()).without(cells);
        Coefficient product = first.coefficient().contract(second.coefficient(), summed);
        Tensor known = product.known().value().arranged(cells);
        Tensor firstNodes = first.column().value().arranged(cells);
        Tensor secondNodes = second.column().value().arranged(cells);
        int[] unknownCells = Layout.packed(0, product.unknown().shape()).positions(cells);
        SparseSum.Combination combination = sum.getCombination(product.unknown());
        for (int cell = 0; cell < known.size(); cell++) {
            if (known.cell(cell) != 0) {
                visitor.visit(
                        combination,
                        getOriginal(firstNodes.cell(cell)),
                        getOriginal(secondNodes.cell(cell)),
                        unknownCells[cell],
                        known.cell(cell));
            }
        }
        if (sum.countSummands() > MAX_SUMMANDS) {
            throw createCostException();
        }
    }

    private int getOriginal(double node) {
        return node < 0 ? (int) node : originals[(int) node];
    }

    static RewriteNotApplicableException createCostException() {
        return new RewriteNotApplicableException(TOO_COSTLY);
    }

    private SparsePattern findPattern() throws RewriteNotApplicableException {

        MinimumDegree graph = new MinimumDegree(forms.getNodeCount(), forms.getFreeCount());
        for (int target = 0; target < targets.size(); target++) {
            if (targets.getSecond(target) < 0) {
                graph.addParent(targets.getFirst(target), ~targets.getSecond(target));
            } else {
                graph.addEdge(targets.getFirst(target), targets.getSecond(target));
            }
        }
        return graph.findPattern(maxOperations).orElseThrow(PrecisionAssembler::createCostException);
    }

    private Expr assembleMatrix(SparsePattern pattern, Dim value) {
        return matrix.assemble(
                value,
                target -> targets.getSecond(target) < 0
                        ? pattern.findMultiplier(targets.getFirst(target), ~targets.getSecond(target))
                        : pattern.findValue(targets.getFirst(target), targets.getSecond(target)));
    }

    List<Product> getProducts() {
        return products;
    }

    /** The values whose cells, end to end, are the nodes. */
    List<Expr> getNodeValues() {
        return forms.getNodeValues();
    }

    SparseFactorization getFactorization() {
        return factorization;
    }

    /** The input of the factorisation. */
    Expr getValues() {
        return values;
    }

    /** The vector b along the nodes, for an origin that has a known value for each variable. */
    Expr assembleVector(Map<Expr, Expr> origin) throws RewriteNotApplicableException {
        SparseSum vector = new SparseSum();
        for (Product product : products) {
            boolean isSquare = product.left().equals(product.right());
            List<Expr> offsets = Graphs.substitute(List.of(product.left(), product.right()), origin);
            addGradient(vector, product, product.left(), offsets.get(1), isSquare ? 2 : 1);
            if (!isSquare) {
                addGradient(vector, product, product.right(), offsets.get(0), 1);
            }
        }
        return vector.assemble(factorization.getNodeDim(), IntUnaryOperator.identity());
    }
}
