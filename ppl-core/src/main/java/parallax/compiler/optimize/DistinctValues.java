package parallax.compiler.optimize;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import parallax.graph.Dot;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Leaf;
import parallax.graph.Reduce;
import parallax.graph.ScalarFunction;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Takes a costly function of data once for each distinct value, such as the log gamma function of a count plus a shape.
 * The results form a table that each cell indexes, and their sum becomes a product with the frequencies.
 */
public final class DistinctValues {
    private static final int MIN_CELLS = 64;

    /** The table must be this many times smaller than what it replaces. */
    private static final int MIN_REDUCTION = 4;

    /** Bounds the time and memory that continuous data takes before it is recognised. */
    private static final int MAX_LEVELS = 10_000;

    /** How many cheap functions may lie between the data and a costly one, which bounds a recursion. */
    private static final int MAX_DEPTH = 6;

    /** Functions that cost less than indexing a table. */
    private static final Set<ScalarFunction> CHEAP = Set.of(
            Functions.ADD,
            Functions.SUBTRACT,
            Functions.MULTIPLY,
            Functions.ABSORBING_MULTIPLY,
            Functions.ABS,
            Functions.MAX,
            Functions.LESS,
            Functions.AT_MOST,
            Functions.EQUAL,
            Functions.MASK,
            Functions.REQUIRE,
            Functions.RESTRICT);

    /** For each node that is a function of one constant array and of smaller values, that constant. */
    private final Map<Expr, Expr> sources = new HashMap<>();

    private final Map<Expr, Integer> depths = new HashMap<>();
    private final Map<Expr, Optional<Levels>> levels = new HashMap<>();

    /** For each node that was replaced with a lookup, its table. */
    private final Map<Expr, Expr> tables = new HashMap<>();

    /** The distinct values of a constant along {@code dim}, and the index of each cell's value. */
    private record Levels(Dim dim, Expr values, Expr index) {}

    private DistinctValues() {}

    public static List<Expr> tabulate(List<Expr> roots) {
        return Graphs.transform(roots, new DistinctValues()::rewrite);
    }

    private Expr rewrite(Expr node) {
        if (node.op() instanceof Reduce sum && sum.kind() == Reduce.Kind.SUM && tables.containsKey(node.arg(0))) {
            return sumByFrequency(node.arg(0), sum.over()).orElse(node);
        }
        if (!(node.op() instanceof Elementwise elementwise)) {
            return node;
        }
        Expr source = findSource(node);
        int depth = 1
                + Math.max(
                        depths.getOrDefault(node.arg(0), 0),
                        depths.getOrDefault(node.arg(node.args().size() - 1), 0));
        if (source == null || depth > MAX_DEPTH) {
            return node;
        }
        sources.put(node, source);
        depths.put(node, depth);
        if (isCheap(elementwise.function(), node) && node.args().stream().noneMatch(tables::containsKey)) {
            return node;
        }
        Levels found = levels.computeIfAbsent(source, this::findLevels).orElse(null);
        if (found == null) {
            return node;
        }
        Expr table = createTable(node, source, found);
        if (table.shape().cells() * MIN_REDUCTION > node.shape().cells()) {
            return node;
        }
        Expr lookup = Indexing.take(table, Shape.of(found.dim), List.of(found.index));
        sources.put(lookup, source);
        tables.put(lookup, table);
        return lookup;
    }

    private static boolean isCheap(ScalarFunction function, Expr node) {
        return CHEAP.contains(function)
                || (function == Functions.POWER && node.arg(1).isAll(2));
    }

    /** The one constant through which a node varies along all its dimensions, if its other arguments are smaller. */
    private @Nullable Expr findSource(Expr node) {
        Expr source = null;
        for (Expr arg : node.args()) {
            if (arg.shape().hasSameDims(node.shape()) && !(arg.op() instanceof Leaf.Fill)) {
                Expr argSource = arg.isConstant() ? arg : sources.get(arg);
                if (argSource == null || (source != null && !source.equals(argSource))) {
                    return null;
                }
                source = argSource;
            }
        }
        return node.shape().cells() >= MIN_CELLS ? source : null;
    }

    private Expr createTable(Expr node, Expr source, Levels found) {
        if (node.equals(source)) {
            return found.values;
        } else if (node.op() instanceof Leaf.Fill fill) {
            return Expr.of(fill.value());
        } else if (!sources.containsKey(node) || !node.shape().hasSameDims(source.shape())) {
            return node;
        }
        Expr table = tables.get(node);
        if (table != null) {
            return table;
        }
        List<Expr> args = new ArrayList<>();
        for (Expr arg : node.args()) {
            args.add(createTable(arg, source, found));
        }
        return node.over(args);
    }

    private Optional<Levels> findLevels(Expr constant) {
        Tensor cells = constant.value();
        Map<Double, Integer> indices = new HashMap<>();
        double[] index = new double[cells.size()];
        for (int cell = 0; cell < index.length; cell++) {
            index[cell] = indices.computeIfAbsent(cells.cell(cell), value -> indices.size());
            if (indices.size() > Math.min(MAX_LEVELS, index.length / MIN_REDUCTION)) {
                return Optional.empty();
            }
        }
        double[] values = new double[indices.size()];
        indices.forEach((value, position) -> values[position] = value);
        Dim dim = Dim.of("distinct value " + levels.size(), values.length);
        return Optional.of(new Levels(dim, Expr.of(values, dim), Expr.of(Tensor.wrap(cells.shape(), index))));
    }

    /** The sum of a lookup, if it covers the whole index and the table has no other dimension. */
    private Optional<Expr> sumByFrequency(Expr lookup, Shape over) {
        Shape level = ((Gather) lookup.op()).dims();
        Expr table = lookup.arg(0);
        Expr index = lookup.arg(1);
        if (!table.shape().hasSameDims(level) || !index.shape().hasSameDims(over)) {
            return Optional.empty();
        }
        Expr frequencies = Indexing.scatter(Expr.fill(1, over), level, List.of(index));
        return Optional.of(Dot.contract(table, frequencies, level));
    }
}
