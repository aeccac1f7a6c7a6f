package parallax.compiler.optimize;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Reduce;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Evaluates a sum over the rows that a known mask selects on those rows alone. Each branch of a censored, hurdle or zero-inflated density
 * then takes only its own rows.
 */
public final class MaskedSums {
    private static final int MIN_ROWS = 256;

    /** With a larger share of the rows, gathering them costs as much as it saves. */
    private static final double MAX_SHARE = 0.8;

    private MaskedSums() {}

    public static List<Expr> selectRows(List<Expr> roots) {
        List<Expr> order = Graphs.inOrder(roots);
        Map<Expr, List<Expr>> sumsByMask = new LinkedHashMap<>();
        // A node that something else needs for all rows is gathered, and not computed a second time.
        Set<Expr> neededWhole = new HashSet<>(roots);
        for (int i = order.size() - 1; i >= 0; i--) {
            Expr node = order.get(i);
            if (neededWhole.contains(node) && isMaskedSum(node)) {
                sumsByMask
                        .computeIfAbsent(node.arg(0).arg(1), mask -> new ArrayList<>())
                        .add(node);
            } else if (neededWhole.contains(node)) {
                neededWhole.addAll(node.args());
            }
        }
        Map<Expr, Expr> replacements = new HashMap<>();
        sumsByMask.forEach((mask, sums) -> {
            Expr index = listSelectedRows(mask, "selected row " + replacements.size());
            List<Expr> terms = sums.stream().map(sum -> sum.arg(0).arg(0)).toList();
            List<Expr> selected = select(terms, mask.shape(), index, neededWhole);
            for (int i = 0; i < sums.size(); i++) {
                replacements.put(sums.get(i), Reduce.total(selected.get(i), index.shape()));
            }
        });
        return replacements.isEmpty() ? roots : Optimizer.simplify(Graphs.substitute(roots, replacements));
    }

    private static boolean isMaskedSum(Expr node) {
        if (!(node.op() instanceof Reduce sum
                && sum.kind() == Reduce.Kind.SUM
                && node.arg(0).is(Functions.MASK))) {
            return false;
        }
        Expr mask = node.arg(0).arg(1);
        if (!mask.isConstant()
                || mask.shape().rank() != 1
                || !mask.shape().hasSameDims(sum.over())
                || !mask.shape().hasSameDims(node.arg(0).arg(0).shape())) {
            return false;
        }
        long count = streamSelectedRows(mask).count();
        return mask.shape().size() >= MIN_ROWS
                && count > 0
                && count <= MAX_SHARE * mask.shape().size();
    }

    private static IntStream streamSelectedRows(Expr mask) {
        Tensor cells = mask.value();
        return IntStream.range(0, cells.size()).filter(row -> cells.cell(row) != 0);
    }

    private static Expr listSelectedRows(Expr mask, String name) {
        double[] rows = streamSelectedRows(mask).asDoubleStream().toArray();
        return Expr.of(rows, Dim.of(name, rows.length));
    }

    /** The terms at {@code index}, with the selection moved below their cellwise functions. */
    private static List<Expr> select(List<Expr> terms, Shape rows, Expr index, Set<Expr> neededWhole) {
        List<Expr> order = Graphs.inOrder(terms);
        Set<Expr> reached = new HashSet<>(terms);
        Set<Expr> recomputed = new HashSet<>();
        for (int i = order.size() - 1; i >= 0; i--) {
            Expr node = order.get(i);
            if (reached.contains(node)
                    && node.op() instanceof Elementwise
                    && node.shape().hasSameDims(rows)
                    && !neededWhole.contains(node)) {
                recomputed.add(node);
                reached.addAll(node.args());
            }
        }
        Map<Expr, Expr> selected = new HashMap<>();
        for (Expr node : order) {
            if (recomputed.contains(node)) {
                selected.put(
                        node,
                        node.over(node.args().stream()
                                .map(arg -> selected.getOrDefault(arg, arg))
                                .toList()));
            } else if (reached.contains(node) && node.shape().hasSameDims(rows)) {
                selected.put(node, Indexing.take(node, rows, List.of(index)));
            }
        }
        return terms.stream()
                .map(term -> selected.getOrDefault(term, term).expand(index.shape()))
                .toList();
    }
}
