package parallax.rewrite.internal.gaussian;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.numerics.internal.PairIndex;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * A vector whose cells are known combinations of the cells of a few unknown values. Summands that share a target and an unknown cell
 * are added up here, so rows of data that meet in a cell cost nothing in a gradient.
 */
final class SparseSum {
    /** The known weight of each pair of a target and a cell of one unknown value. */
    static final class Combination {
        private final PairIndex pairs = new PairIndex();
        private double[] weights = new double[16];

        void add(int target, int cell, double weight) {
            int index = pairs.add(target, cell);
            if (index == weights.length) {
                weights = Arrays.copyOf(weights, 2 * index);
            }
            weights[index] += weight;
        }
    }

    private final Map<Expr, Combination> combinations = new LinkedHashMap<>();

    Combination getCombination(Expr unknown) {
        return combinations.computeIfAbsent(unknown, key -> new Combination());
    }

    long countSummands() {
        return combinations.values().stream()
                .mapToLong(combination -> combination.pairs.size())
                .sum();
    }

    /** The vector along {@code dim}, given each target's index along it. */
    Expr assemble(Dim dim, IntUnaryOperator getIndex) {
        Expr known = Expr.fill(0, Shape.of(dim));
        Expr unknown = Expr.of(0);
        for (Map.Entry<Expr, Combination> entry : combinations.entrySet()) {
            Expr values = scatter(entry.getKey(), entry.getValue(), dim, getIndex);
            if (values.isConstant()) {
                known = known.plus(values);
            } else {
                unknown = unknown.plus(values);
            }
        }
        return unknown.plus(known);
    }

    private static Expr scatter(Expr unknown, Combination combination, Dim dim, IntUnaryOperator getIndex) {
        PairIndex pairs = combination.pairs;
        if (pairs.size() == 0) {
            return Expr.of(0);
        }
        Shape summands = Shape.of(Dim.of("summand", pairs.size()));
        int[] cells = IntStream.range(0, pairs.size()).map(pairs::getSecond).toArray();
        int[] indices = IntStream.range(0, pairs.size())
                .map(pairs::getFirst)
                .map(getIndex)
                .toArray();
        Expr picked = unknown.shape().isScalar()
                ? unknown
                : Indexing.take(unknown, unknown.shape(), LinearForms.splitCells(cells, unknown.shape(), summands));
        return picked.times(Expr.of(Tensor.generate(summands, index -> combination.weights[index])))
                .sumByGroup(dim, LinearForms.toIndex(indices, summands));
    }
}
