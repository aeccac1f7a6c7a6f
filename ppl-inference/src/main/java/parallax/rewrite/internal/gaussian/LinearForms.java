package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.graph.Blockwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Op;
import parallax.graph.Reduce;
import parallax.graph.Scan;
import parallax.graph.Scatter;
import parallax.internal.structure.AffineForm;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Writes the linear part of affine values as sums of {@link LinearTerm}s over numbered nodes: first the cells of the variables, and then
 * the states of scans. A state is a node of its own because it is dense in the variables, and sparse in the state before it.
 */
final class LinearForms {
    /** A graph that reuses its parts can have exponentially many. */
    private static final int MAX_TERMS = 500;

    /** In every cell of {@code domain}, the node at {@code state} equals the sum of the terms. */
    record Definition(LinearTerm state, List<LinearTerm> terms, Shape domain) {}

    private final Map<Expr, List<LinearTerm>> forms = new HashMap<>();
    private final List<Definition> definitions = new ArrayList<>();
    private final List<Expr> nodeValues = new ArrayList<>();

    private final int freeCount;
    private int nodeCount;

    LinearForms(List<Expr> variables) {
        variables.forEach(this::addNodes);

        freeCount = nodeCount;
    }

    /** The number of the variables' cells. */
    int getFreeCount() {
        return freeCount;
    }

    int getNodeCount() {
        return nodeCount;
    }

    /** The values whose cells, end to end, are the nodes. */
    List<Expr> getNodeValues() {
        return Collections.unmodifiableList(nodeValues);
    }

    List<Definition> getDefinitions() {
        return Collections.unmodifiableList(definitions);
    }

    /** The terms of a value that {@link AffineNodes} has found to be affine. */
    List<LinearTerm> findTerms(Expr value) throws RewriteNotApplicableException {
        for (Expr node : Graphs.inOrder(List.of(value), next -> forms.containsKey(next) ? List.of() : next.args())) {
            if (!forms.containsKey(node) && node.args().stream().anyMatch(forms::containsKey)) {
                forms.put(node, node.op() instanceof Scan scan ? defineStates(scan, node) : applyOperation(node));
            }
        }

        return getTerms(value);
    }

    private List<LinearTerm> getTerms(Expr value) {
        return forms.getOrDefault(value, List.of());
    }

    private void addNodes(Expr value) {
        forms.put(
                value,
                List.of(new LinearTerm(Indexing.flatIndex(nodeCount, value.shape()), Coefficient.ONE, Shape.SCALAR)));
        nodeValues.add(value);
        nodeCount += value.shape().size();
    }

    private List<LinearTerm> defineStates(Scan scan, Expr history) throws RewriteNotApplicableException {
        addNodes(history);
        Dim boundaries = scan.boundaries();
        Expr before = history.slice(boundaries, scan.backwards() ? 1 : 0, scan.time());
        define(history.at(boundaries, scan.firstBoundary()), history.arg(0));
        define(
                history.slice(boundaries, scan.backwards() ? 0 : 1, scan.time()),
                Graphs.substitute(scan.body(), scan.bind(before, history.args())));
        return getTerms(history);
    }

    private void define(Expr states, Expr value) throws RewriteNotApplicableException {
        definitions.add(new Definition(findTerms(states).get(0), findTerms(value), states.shape()));
    }

    private List<LinearTerm> applyOperation(Expr node) throws RewriteNotApplicableException {
        List<LinearTerm> result = new ArrayList<>();
        if (AffineForm.isSum(node)) {
            result.addAll(getTerms(node.arg(0)));
            for (LinearTerm term : getTerms(node.arg(1))) {
                result.add(node.is(Functions.ADD) ? term : term.times(Coefficient.of(Expr.of(-1))));
            }
        } else {
            int argument = AffineForm.findLinearArgument(node, forms::containsKey);
            LinearMap map = createMap(node, argument);
            for (LinearTerm term : getTerms(node.arg(argument))) {
                result.add(map.apply(term));
            }
        }
        if (result.size() > MAX_TERMS) {
            throw new RewriteNotApplicableException("it enters a sum of more than " + MAX_TERMS + " terms");
        }
        return result;
    }

    @FunctionalInterface
    private interface LinearMap {
        LinearTerm apply(LinearTerm term) throws RewriteNotApplicableException;
    }

    private static LinearMap createMap(Expr node, int argument) throws RewriteNotApplicableException {
        Op op = node.op();
        if (op instanceof Gather gather) {
            List<Expr> indices = getKnownIndices(node);
            return term -> term.take(gather.dims(), indices);
        } else if (op instanceof Scatter scatter) {
            return invertScatter(scatter, getKnownIndices(node));
        } else if (op instanceof Blockwise blockwise) {
            return tabulate(blockwise, node, argument);
        }
        Coefficient factor = Coefficient.of(getFactor(node, argument));
        return term -> term.contract(factor, op.actsOn());
    }

    /** What a sum, a product, a quotient or a mask multiplies its argument by. */
    private static Expr getFactor(Expr node, int argument) {
        if (node.op() instanceof Reduce) {
            return Expr.of(1);
        }
        Expr other = node.arg(1 - argument);
        if (node.is(Functions.MASK)) {
            return other.equalTo(0).complement();
        }
        return node.is(Functions.DIVIDE) ? other.reciprocal() : other;
    }

    private static List<Expr> getKnownIndices(Expr node) throws RewriteNotApplicableException {
        List<Expr> indices = node.args().subList(1, node.args().size());
        if (!indices.stream().allMatch(Expr::isConstant)) {
            throw new RewriteNotApplicableException("it is indexed by an unknown");
        }
        return indices;
    }

    /** Any linear operation is the product with its result on an identity matrix. */
    private static LinearMap tabulate(Blockwise op, Expr node, int argument) throws RewriteNotApplicableException {
        Shape block = op.operation().inputs().get(argument).sharedWith(op.actsOn());
        Dim basis = Dim.of("basis of " + op.name(), block.size());
        Coefficient.requireSize(block.with(basis));
        List<Expr> args = new ArrayList<>(node.args());
        args.set(argument, Indexing.flatIndex(0, block).equalTo(Expr.index(basis)));
        Coefficient matrix = Coefficient.of(node.over(args));
        List<Expr> indices = splitCells(IntStream.range(0, basis.size()).toArray(), block, Shape.of(basis));
        return term -> term.take(block, indices).contract(matrix, Shape.of(basis));
    }

    /** Each target of a scatter gathers its sources, padded to the largest number that any has. */
    private static LinearMap invertScatter(Scatter scatter, List<Expr> indices) throws RewriteNotApplicableException {
        if (!scatter.over().containsAll(Expr.spanOf(indices))) {
            throw new RewriteNotApplicableException("it is summed into groups that differ along another dimension");
        }
        Tensor targets = Indexing.take(Indexing.flatIndex(0, scatter.dims()), scatter.dims(), indices)
                .value()
                .arranged(scatter.over());
        int[] counts = new int[scatter.dims().size()];
        int[] ranks = new int[targets.size()];
        Arrays.setAll(ranks, source -> counts[(int) targets.cell(source)]++);
        Dim slot = Dim.of("scattered", Arrays.stream(counts).max().orElse(0));
        Shape padded = scatter.dims().with(slot);
        Coefficient.requireSize(padded);
        int[] sources = new int[padded.size()];
        for (int source = 0; source < ranks.length; source++) {
            sources[slot.size() * (int) targets.cell(source) + ranks[source]] = source;
        }
        List<Expr> sourceIndices = splitCells(sources, scatter.over(), padded);
        Coefficient isFilled = Coefficient.of(Expr.of(Tensor.generate(
                padded, cell -> cell % slot.size() < counts[cell / slot.size()] ? 1 : 0)));
        return term -> term.take(scatter.over(), sourceIndices).contract(isFilled, Shape.of(slot));
    }

    /** The index along each dimension of {@code shape} of some of its cells, laid out as {@code layout}. */
    static List<Expr> splitCells(int[] cells, Shape shape, Shape layout) {
        Layout packed = Layout.packed(0, shape);
        return shape.dims().stream()
                .map(dim -> {
                    int stride = packed.stride(dim);
                    return toIndex(
                            Arrays.stream(cells)
                                    .map(cell -> cell / stride % dim.size())
                                    .toArray(),
                            layout);
                })
                .toList();
    }

    /** Indices laid out as {@code layout}. Evenly spaced ones along one dimension compile to a stride. */
    static Expr toIndex(int[] indices, Shape layout) {
        int step = indices.length < 2 ? 0 : indices[1] - indices[0];
        return layout.rank() == 1
                        && step != 0
                        && IntStream.range(0, indices.length).allMatch(i -> indices[i] == indices[0] + i * step)
                ? Indexing.ramp(indices[0], step, layout.get(0))
                : Expr.of(Tensor.generate(layout, cell -> indices[cell]));
    }
}
