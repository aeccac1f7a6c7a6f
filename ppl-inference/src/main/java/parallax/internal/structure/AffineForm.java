package parallax.internal.structure;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.graph.Blockwise;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Op;
import parallax.graph.Reduce;
import parallax.graph.Scatter;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A value as a linear function of some terms, plus offsets. The caller says which nodes vary; coefficients and offsets are
 * made of the others. Every value has this form, and is affine in x exactly if it has no term but x.
 *
 * @param nodes the terms and the linear operations between them and {@code value}, arguments first
 * @param terms the varying nodes that are not linear operations on varying nodes
 */
public record AffineForm(Expr value, List<Expr> nodes, Set<Expr> terms) {
    /** The form in the nodes that depend on {@code x}. */
    public static AffineForm of(Expr value, Expr x) {
        return of(value, Graphs.dependents(List.of(value), Set.of(x))::contains);
    }

    /** The form in the nodes that satisfy {@code varies}. */
    public static AffineForm of(Expr value, Predicate<Expr> varies) {
        Predicate<Expr> isLinear = node -> isSum(node) || findLinearArgument(node, varies) >= 0;
        List<Expr> nodes = Graphs.inOrder(
                varies.test(value) ? List.of(value) : List.of(),
                node -> isLinear.test(node)
                        ? node.args().stream().filter(varies).toList()
                        : List.of());
        return new AffineForm(
                value,
                nodes,
                Set.copyOf(nodes.stream().filter(isLinear.negate()).toList()));
    }

    /** Whether the node adds or subtracts its two arguments. */
    public static boolean isSum(Expr node) {
        return node.is(Functions.ADD) || node.is(Functions.SUBTRACT);
    }

    /** The index of the only argument that varies, if the node is a linear function of it; otherwise -1. */
    public static int findLinearArgument(Expr node, Predicate<Expr> varies) {
        int[] varying = IntStream.range(0, node.args().size())
                .filter(index -> varies.test(node.arg(index)))
                .toArray();
        return varying.length == 1 && isLinearIn(node, varying[0]) ? varying[0] : -1;
    }

    private static boolean isLinearIn(Expr node, int argument) {
        Op op = node.op();
        if (node.is(Functions.MULTIPLY) || op instanceof Dot) {
            return true;
        } else if (op instanceof Blockwise blockwise) {
            return blockwise.operation().isLinearIn(argument);
        }
        boolean sums = op instanceof Reduce reduce && reduce.kind() == Reduce.Kind.SUM;
        boolean moves = op instanceof Gather || op instanceof Scatter;
        return argument == 0 && (sums || moves || node.is(Functions.DIVIDE) || node.is(Functions.MASK));
    }

    /** Whether each cell of the value is one cell of the only term, scaled and shifted. */
    public boolean isCellwise() {
        Set<Expr> varying = Set.copyOf(nodes);
        return terms.size() == 1
                && nodes.stream()
                        .filter(node -> !terms.contains(node))
                        .allMatch(node -> (node.op() instanceof Gather
                                        || node.op().actsOn().isScalar())
                                && node.args().stream()
                                                .filter(varying::contains)
                                                .count()
                                        == 1);
    }

    /** The summands that do not vary. */
    public List<Expr> findOffsets() {
        Set<Expr> varying = Set.copyOf(nodes);
        return Stream.concat(
                        Stream.of(value),
                        nodes.stream().filter(AffineForm::isSum).flatMap(sum -> sum.args().stream()))
                .filter(node -> !varying.contains(node))
                .toList();
    }

    /** The value where every term is 0. It lacks {@code plate} unless an offset has it. */
    public Expr computeOffset(Dim plate) {
        return rebuild(Map.of(), UnaryOperator.identity(), Shape.of(plate));
    }

    /**
     * What multiplies each cell of one position of {@code plate} in the only term, along {@code basis}, which enumerates those
     * cells. No operation may act along {@code plate}.
     */
    public Expr computeCoefficients(Dim plate, Dim basis) {
        Map<Expr, Expr> coefficients = new HashMap<>();
        for (Expr node : nodes) {
            int argument = findLinearArgument(node, terms::contains);
            if (terms.contains(node)) {
                coefficients.put(
                        node, Indexing.flatIndex(0, node.shape().without(plate)).equalTo(Expr.index(basis)));
            } else if (node.op() instanceof Dot dot
                    && argument >= 0
                    && node.arg(argument).shape().rank() == 2
                    && dot.over().rank() == 1) {
                // Multiplying the other argument by an identity matrix would only copy it.
                coefficients.put(node, node.arg(1 - argument).rename(dot.over().get(0), basis));
            }
        }
        return rebuild(coefficients, offset -> Expr.of(0), Shape.of(plate)).expand(Shape.of(basis));
    }

    /**
     * The same linear operations on other terms and offsets.
     *
     * @param replacements the new value of each term, which is 0 if it has none, or of an operation
     * @param mapOffset gives the new value of each offset
     * @param omitted the dimensions along which results are not repeated to their old shape
     */
    public Expr rebuild(Map<Expr, Expr> replacements, UnaryOperator<Expr> mapOffset, Shape omitted) {
        Map<Expr, Expr> results = new HashMap<>();
        for (Expr node : nodes) {
            Expr result = replacements.get(node);
            if (result == null) {
                result = terms.contains(node) ? Expr.of(0) : rebuildOperation(node, results, mapOffset);
            }
            results.put(node, result.expand(node.shape().without(omitted)));
        }
        Expr whole = results.get(value);
        return whole == null ? mapOffset.apply(value) : whole;
    }

    private static Expr rebuildOperation(Expr node, Map<Expr, Expr> results, UnaryOperator<Expr> mapOffset) {
        List<Expr> args = new ArrayList<>();
        for (Expr arg : node.args()) {
            Expr result = results.get(arg);
            if (result == null) {
                result = isSum(node) ? mapOffset.apply(arg) : arg;
            } else if (result.isAll(0) && !isSum(node)) {
                return Expr.of(0);
            }
            args.add(result);
        }
        return node.over(args);
    }

    /**
     * The summands of a value, nearest first, each with the known number that multiplies it. This is approximate, for choosing
     * initial values: indexing is skipped, and a summand that occurs twice counts once.
     */
    public static Map<Expr, Double> findSummands(Expr value) {
        record Summand(Expr node, double coefficient) {}
        Map<Expr, Double> summands = new LinkedHashMap<>();
        Set<Expr> visited = new HashSet<>();
        Queue<Summand> pending = new ArrayDeque<>();
        for (Summand next = new Summand(value, 1); next != null; next = pending.poll()) {
            Expr node = next.node;
            if (!visited.add(node)) {
                continue;
            }
            int scaled = findLinearArgument(
                    node, arg -> !(arg.isConstant() && arg.shape().isScalar()));
            if (isSum(node)) {
                pending.add(new Summand(node.arg(0), next.coefficient));
                pending.add(new Summand(node.arg(1), node.is(Functions.ADD) ? next.coefficient : -next.coefficient));
            } else if (node.op() instanceof Gather) {
                pending.add(new Summand(node.arg(0), next.coefficient));
            } else if (scaled >= 0 && (node.is(Functions.MULTIPLY) || node.is(Functions.DIVIDE))) {
                double number = node.arg(1 - scaled).value().get();
                pending.add(new Summand(
                        node.arg(scaled),
                        node.is(Functions.DIVIDE) ? next.coefficient / number : next.coefficient * number));
            } else {
                summands.put(node, next.coefficient);
            }
        }
        return summands;
    }
}
