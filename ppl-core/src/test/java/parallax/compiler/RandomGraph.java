package parallax.compiler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** A random, smooth and well-scaled graph that draws on every kind of operation. */
final class RandomGraph {
    private static final int[] SIZES = {1, 2, 3, 4, 5, 7, 9, 13, 18};

    final List<Expr> inputs = new ArrayList<>();
    final List<Expr> nodes = new ArrayList<>();
    final Map<Expr, Tensor> point = new HashMap<>();

    private final Random random;
    private final List<Dim> dims = new ArrayList<>();

    RandomGraph(long seed, int steps) {
        this(seed, steps, 0);
    }

    /** If {@code rowCount} is positive, one dimension has that size, and the others are short. */
    RandomGraph(long seed, int steps, int rowCount) {
        random = new Random(seed);
        for (String name : List.of("a", "b", "c")) {
            dims.add(Dim.of(name, SIZES[random.nextInt(rowCount > 0 ? 4 : SIZES.length)]));
        }
        if (rowCount > 0) {
            dims.set(0, Dim.of("row", rowCount));
        }
        for (int i = 0; i < 4; i++) {
            Expr input = Expr.variable("x" + i, someShape());
            inputs.add(input);
            point.put(input, numbers(input.shape()));
        }
        nodes.addAll(inputs);
        for (int step = 0; step < steps; step++) {
            // tanh-like squashing keeps finite differences accurate however deep the graph is.
            Expr next = grow(pick(), pick(), someDim());
            nodes.add(random.nextBoolean() ? next.sin() : next.times(0.3).atan());
        }
    }

    /** A scalar to which every node contributes. */
    Expr scalar() {
        Expr total = Expr.of(0);
        for (Expr node : nodes) {
            total = total.plus(node.times(Expr.of(numbers(node.shape()))).sum());
        }
        return total;
    }

    double[] flatPoint() {
        return inputs.stream()
                .flatMapToDouble(input -> Arrays.stream(point.get(input).toArray()))
                .toArray();
    }

    private Expr grow(Expr x, Expr y, Dim dim) {
        Expr along = x.shape().contains(dim) ? x : x.times(Expr.of(numbers(Shape.of(dim))));
        Dim other = someDim();
        // A long dimension gets no matrix.
        return switch (random.nextInt(dim.size() > SIZES[SIZES.length - 1] ? 19 : 27)) {
            case 0 -> x.plus(y).minus(1).times(x);
            case 1 -> x.minus(y).dividedBy(positive(y));
            case 2 -> positive(x).pow(y.sin());
            case 3 -> positive(x).pow(random.nextInt(13) / 2.0 - 3).log1p();
            case 4 -> x.exp().plus(y.expm1()).plus(positive(y).log());
            case 5 -> x.sigmoid().logit().plus(y.softplus()).plus(x.sigmoid().log());
            case 6 -> x.tanh().plus(y.cos()).plus(x.erf()).plus(y.sin().tan());
            case 7 -> positive(x).logGamma().plus(positive(y).digamma());
            case 8 -> x.logAddExp(y).plus(positive(x).negate().abs());
            case 9 -> along.times(y).times(3).sum(dim);
            case 10 -> along.dot(y.expand(Shape.of(dim)), dim);
            case 11 -> along.logSumExp(dim).plus(along.softmax(dim));
            case 12 ->
                along.plus(Expr.index(dim).times(7))
                        .max(dim)
                        .plus(y.max(positive(x).plus(9)));
            case 13 -> along.take(dim, positions(dim, Shape.of(other)));
            case 14 -> along.at(dim, random.nextInt(dim.size())).times(y);
            case 15 -> along.cumulativeSum(dim);
            case 16 -> Expr.where(positions(Dim.of("coin", 2), someShape()), x, y);
            case 17 -> regrouped(along, dim);
            case 18 -> rolled(along, dim);
            case 19 ->
                LinearAlgebra.solveLower(LinearAlgebra.cholesky(matrix(along, dim), dim), y.expand(Shape.of(dim)), dim);
            case 20 -> LinearAlgebra.solvePositiveDefinite(matrix(along, dim), y.expand(Shape.of(dim)), dim);
            case 21 -> LinearAlgebra.logDeterminant(lopsided(along, dim), dim);
            case 22 -> LinearAlgebra.solve(lopsided(along, dim), y.expand(Shape.of(dim)), dim);
            case 23 -> recurrence(x, y, dim);
            case 24 -> twoPartRecurrence(along, y, dim);
            case 25 -> nestedRecurrence(x, y, dim, other);
            default ->
                LinearAlgebra.diagonal(
                        LinearAlgebra.solveLower(
                                LinearAlgebra.cholesky(matrix(along, dim), dim), lopsided(along, dim), dim),
                        dim);
        };
    }

    private Expr regrouped(Expr along, Dim dim) {
        Dim group = Dim.of("group", 3);
        return along.sumByGroup(group, positions(group, Shape.of(dim))).square().sum(group);
    }

    private static Expr rolled(Expr along, Dim dim) {
        Dim head = Dim.of("head", dim.size() / 2);
        Dim tail = Dim.of("tail", dim.size() - head.size());
        return Expr.concatenate(dim, along.slice(dim, head.size(), tail), tail, along.slice(dim, 0, head), head);
    }

    private static Expr recurrence(Expr x, Expr y, Dim time) {
        States states = States.scan(
                time, without(x, time), state -> state.times(y).plus(x).sin().times(0.5));
        return states.before().plus(states.after().times(states.last()));
    }

    private static Expr twoPartRecurrence(Expr along, Expr y, Dim time) {
        List<Expr> start = List.of(Expr.of(0.5), without(y, time));
        List<States> parts = States.scan(
                time,
                start,
                state -> List.of(
                        state.get(0).times(along).sin(), state.get(1).times(0.5).plus(state.get(0))));
        return parts.get(1).after().plus(parts.get(0).last());
    }

    private static Expr nestedRecurrence(Expr x, Expr y, Dim outer, Dim inner) {
        if (outer.equals(inner)) {
            return x;
        }
        return States.scan(
                        outer,
                        Expr.of(0.1),
                        state -> States.scan(
                                        inner,
                                        without(x, inner),
                                        s -> s.times(0.5)
                                                .plus(state.times(y))
                                                .sin()
                                                .times(0.5))
                                .last())
                .after();
    }

    private static Expr without(Expr x, Dim dim) {
        return x.shape().contains(dim) ? x.mean(dim) : x;
    }

    private static Expr matrix(Expr along, Dim dim) {
        return along.times(LinearAlgebra.transpose(along, dim)).plus(LinearAlgebra.identity(dim));
    }

    private static Expr lopsided(Expr along, Dim dim) {
        Expr small =
                along.sin().times(LinearAlgebra.transpose(along.cos(), dim)).dividedBy(2 * dim.size());
        return small.plus(LinearAlgebra.identity(dim));
    }

    private static Expr positive(Expr x) {
        return x.square().plus(0.5);
    }

    private Expr positions(Dim into, Shape shape) {
        return Expr.of(Tensor.generate(shape, cell -> random.nextInt(into.size())));
    }

    private Tensor numbers(Shape shape) {
        return Tensor.generate(shape, cell -> random.nextDouble(-1, 1));
    }

    private Expr pick() {
        return random.nextInt(8) == 0 ? Expr.of(numbers(someShape())) : nodes.get(random.nextInt(nodes.size()));
    }

    private Dim someDim() {
        return dims.get(random.nextInt(dims.size()));
    }

    private Shape someShape() {
        List<Dim> shuffled = new ArrayList<>(dims);
        Collections.shuffle(shuffled, random);
        return Shape.of(shuffled.subList(0, random.nextInt(3)));
    }
}
