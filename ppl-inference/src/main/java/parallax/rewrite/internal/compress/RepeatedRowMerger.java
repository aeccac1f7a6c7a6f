package parallax.rewrite.internal.compress;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.graph.internal.transform.Speculation;
import parallax.internal.structure.AffineForm;
import parallax.rewrite.internal.analysis.RowPartition;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Rewrites the sums along one dimension of a log density as weighted sums over its distinct rows.
 *
 * <p>A sum is first distributed over additions and products, and each summand gets a {@link RowPartition} of its own. Data that enters
 * linearly, as a Poisson count does, thus becomes part of the weight and does not distinguish rows.
 */
final class RepeatedRowMerger {
    /** A weighted row costs up to twice as much, since the compiler takes only unweighted logarithms as one product. */
    private static final int MIN_ROWS_PER_CLASS = 3;

    /** A shorter sum costs less than its analysis. */
    private static final int MIN_ROWS = 32;

    /** Bounds the recursion on a long chain of additions. */
    private static final int MAX_DEPTH = 32;

    /**
     * The sum along the rows of {@code weight * coefficient * value}. Cells whose weight is 0 are left out, even if they are NaN.
     *
     * @param weight a constant
     */
    private record WeightedSum(Expr value, Expr weight, Expr coefficient, int depth) {
        WeightedSum withValue(Expr inner) {
            return new WeightedSum(inner, weight, coefficient, depth + 1);
        }

        WeightedSum multiplyBy(Expr factor) {
            return factor.isConstant()
                    ? new WeightedSum(value, Functions.ABSORBING_MULTIPLY.apply(weight, factor), coefficient, depth)
                    : new WeightedSum(value, weight, coefficient.times(factor), depth);
        }
    }

    private final Dim row;
    private final Set<Expr> sharedNodes;
    private final Map<Set<Expr>, Optional<RowPartition>> partitions = new HashMap<>();
    private int maxClassCount;

    private RepeatedRowMerger(Dim row, List<Expr> roots) {
        this.row = row;
        Set<Expr> used = new HashSet<>();
        sharedNodes = Graphs.inOrder(roots).stream()
                .flatMap(node -> node.args().stream().distinct())
                .filter(arg -> !used.add(arg))
                .collect(Collectors.toSet());
    }

    /** The total of {@code logDensity} with its longest sums merged; empty if too few of their rows repeat. */
    static Optional<CompressedDensity> merge(Expr logDensity) {
        // A formula for extreme values mixes data and unknowns, so only the usual formula is merged.
        Speculation usual = Speculation.of(List.of(logDensity.sum()));
        List<Expr> roots = List.of(usual.roots().get(0), usual.violationCount());
        return findTotals(roots.get(0)).stream()
                .flatMap(total -> total.op().actsOn().dims().stream())
                .max(Comparator.comparingInt(Dim::size))
                .filter(row -> row.size() >= MIN_ROWS)
                .flatMap(row -> new RepeatedRowMerger(row, roots).merge(logDensity, usual));
    }

    private Optional<CompressedDensity> merge(Expr logDensity, Speculation usual) {
        Expr merged = mergeTotals(usual.roots().get(0));
        if (maxClassCount == 0) {
            return Optional.empty();
        }
        boolean isPartial = Graphs.inOrder(List.of(merged)).stream()
                .anyMatch(node -> node.shape().contains(row));
        String replacement =
                maxClassCount + " distinct ones with weights" + (isPartial ? ", in part of the density" : "");
        Expr guarded = Speculation.whereUnlikely(
                mergeTotals(usual.violationCount()).greaterThan(0),
                () -> Speculation.removeMarkers(logDensity).sum(),
                merged);
        return Optional.of(new CompressedDensity(guarded, row.size(), replacement));
    }

    /** The nodes that sum all the cells of a value. */
    private static List<Expr> findTotals(Expr root) {
        return Graphs.inOrder(List.of(root)).stream()
                .filter(node -> isReduceSum(node) && node.shape().isScalar())
                .toList();
    }

    private static boolean isReduceSum(Expr node) {
        return node.op() instanceof Reduce reduce && reduce.kind() == Reduce.Kind.SUM;
    }

    private Expr mergeTotals(Expr root) {
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr total : findTotals(root)) {
            Shape over = total.op().actsOn();
            if (over.contains(row)) {
                mergeSum(new WeightedSum(total.arg(0), Expr.of(1), Expr.of(1), 0))
                        .ifPresent(merged -> replacements.put(total, Reduce.total(merged, over.without(row))));
            }
        }
        return Graphs.substitute(root, replacements);
    }

    /** The sum with at least one summand over classes of rows, or free of rows; empty if there is none. */
    private Optional<Expr> mergeSum(WeightedSum sum) {
        Expr value = sum.value;
        if (value.isConstant() && !value.isAll(1)) {
            return mergeSum(sum.withValue(Expr.of(1)).multiplyBy(value));
        } else if (sum.weight.isAll(0)
                || !Expr.spanOf(List.of(value, sum.coefficient)).contains(row)) {
            return Optional.of(sumRows(sum));
        }
        // Another consumer needs a shared node as a whole, so distributing over its parts would compute them twice.
        boolean mayDistribute = sum.depth < MAX_DEPTH && !sharedNodes.contains(value);
        return (mayDistribute ? distribute(sum) : Optional.<Expr>empty())
                .or(() -> findPartition(value, sum.coefficient).map(partition -> sumClasses(sum, partition)));
    }

    private Optional<Expr> distribute(WeightedSum sum) {
        Expr value = sum.value;
        if (AffineForm.isSum(value)) {
            WeightedSum left = sum.withValue(value.arg(0));
            WeightedSum right = sum.withValue(value.arg(1));
            Optional<Expr> mergedLeft = mergeSum(left);
            Optional<Expr> mergedRight = mergeSum(right);
            return mergedLeft.isEmpty() && mergedRight.isEmpty()
                    ? Optional.empty()
                    : Optional.of(value.over(List.of(
                            mergedLeft.orElseGet(() -> sumRows(left)), mergedRight.orElseGet(() -> sumRows(right)))));
        } else if (value.is(Functions.RESTRICT)) {
            return mergeSum(sum.withValue(value.arg(0)))
                    .map(merged -> Functions.RESTRICT.apply(merged, sumGuards(sum)));
        } else if (value.is(Functions.MASK) && value.arg(1).isConstant()) {
            return mergeSum(sum.withValue(value.arg(0)).multiplyBy(isNonZero(value.arg(1))));
        } else if (value.is(Functions.MULTIPLY) || value.op() instanceof Dot || isReduceSum(value)) {
            return distributeContraction(sum);
        } else if (value.is(Functions.ABSORBING_MULTIPLY) && findConstantArgument(value) >= 0) {
            return distributeContraction(sum);
        } else if (value.is(Functions.DIVIDE)) {
            return mergeSum(sum.withValue(value.arg(0)).multiplyBy(value.arg(1).reciprocal()));
        } else if (value.is(Functions.POWER) && value.arg(1).isAll(2)) {
            return mergeSquares(sum, value.arg(0));
        }
        return value.is(Functions.SOFTPLUS) ? mergeSoftplus(sum, value.arg(0)) : Optional.empty();
    }

    /** The guards of a restricted density, which are 0 or minus infinity. Merging them alone would not repay the rewrite. */
    private Expr sumGuards(WeightedSum restricted) {
        WeightedSum guards = new WeightedSum(
                restricted.value.arg(1), isNonZero(restricted.weight), Expr.of(1), restricted.depth + 1);
        return lookUpPartition(List.of(guards.value))
                .map(partition -> sumClasses(guards, partition))
                .orElseGet(() -> sumRows(guards));
    }

    /** A product, a sum along other dimensions, or both. One factor joins the weight or the coefficient. */
    private Optional<Expr> distributeContraction(WeightedSum sum) {
        Expr value = sum.value;
        Shape over = value.op().actsOn();
        if (!over.sharedWith(Expr.spanOf(List.of(sum.weight, sum.coefficient)).with(row))
                .isScalar()) {
            return Optional.empty();
        }
        WeightedSum inner = sum.withValue(value.arg(0));
        if (value.args().size() == 2) {
            int outer = chooseOuterFactor(value);
            inner = sum.withValue(value.arg(1 - outer)).multiplyBy(value.arg(outer));
        }
        return mergeSum(inner).map(merged -> Reduce.total(merged, over));
    }

    /** A constant; or else the factor beside one that adds data, which can still join the weight; or else the one with fewer classes. */
    private int chooseOuterFactor(Expr product) {
        if (findConstantArgument(product) >= 0) {
            return findConstantArgument(product);
        } else if (addsRowData(product.arg(0)) != addsRowData(product.arg(1))) {
            return addsRowData(product.arg(0)) ? 1 : 0;
        }
        return countClasses(product.arg(0)) < countClasses(product.arg(1)) ? 0 : 1;
    }

    private boolean addsRowData(Expr node) {
        return AffineForm.isSum(node)
                && node.args().stream()
                        .anyMatch(arg -> arg.isConstant() && arg.shape().contains(row));
    }

    /** Within a class, the sum of w (y - mean)^2 is W (ybar - mean)^2 plus the weighted sum of squares about ybar. */
    private Optional<Expr> mergeSquares(WeightedSum sum, Expr residual) {
        int data = findConstantArgument(residual);
        if (!residual.is(Functions.SUBTRACT) || data < 0 || hasMixedSigns(sum.weight)) {
            return Optional.empty();
        }
        Expr y = residual.arg(data);
        Expr mean = residual.arg(1 - data);
        return findPartition(mean, sum.coefficient).map(partition -> {
            Expr total = partition.sumByClass(sum.weight);
            Expr classMean = partition
                    .sumByClass(multiplyByWeight(y, sum.weight))
                    .dividedBy(total)
                    .onlyWhere(total);
            Expr scatter =
                    multiplyByWeight(y.minus(partition.repeatByRow(classMean)).square(), sum.weight);
            Expr coefficient = partition.select(sum.coefficient);
            Expr between = classMean.minus(partition.select(mean)).square();
            return sumWeighted(between, total, coefficient, partition.getClasses())
                    .plus(sumWeighted(Expr.of(1), partition.sumByClass(scatter), coefficient, partition.getClasses()));
        });
    }

    /** softplus(-x) is softplus(x) - x, so it is linear in a known sign. Each class takes the sign of its majority, and nothing cancels. */
    private Optional<Expr> mergeSoftplus(WeightedSum sum, Expr product) {
        int data = findConstantArgument(product);
        if (!product.is(Functions.MULTIPLY)
                || data < 0
                || !product.arg(data).abs().isAll(1)) {
            return Optional.empty();
        }
        Expr sign = product.arg(data);
        Expr logit = product.arg(1 - data);
        return findPartition(logit, sum.coefficient).map(partition -> {
            Expr majority = partition
                    .sumByClass(sign.times(sum.weight.abs()))
                    .atLeast(0)
                    .times(2)
                    .minus(1);
            Expr isMinority = sign.equalTo(partition.repeatByRow(majority)).complement();
            Expr signed = partition.select(logit).times(majority);
            Expr coefficient = partition.select(sum.coefficient);
            return sumWeighted(signed.softplus(), partition.sumByClass(sum.weight), coefficient, partition.getClasses())
                    .minus(sumWeighted(
                            signed,
                            partition.sumByClass(sum.weight.times(isMinority)),
                            coefficient,
                            partition.getClasses()));
        });
    }

    private Expr sumClasses(WeightedSum sum, RowPartition partition) {
        return sumWeighted(
                partition.select(sum.value),
                partition.sumByClass(sum.weight),
                partition.select(sum.coefficient),
                partition.getClasses());
    }

    private Expr sumRows(WeightedSum sum) {
        return sumWeighted(sum.value, sum.weight, sum.coefficient, row);
    }

    /** Factors that lack {@code dim} stay outside the sum, so that no node spans it needlessly. */
    private static Expr sumWeighted(Expr value, Expr weight, Expr coefficient, Dim dim) {
        Shape over = Shape.of(dim);
        if (coefficient.shape().contains(dim) || !value.shape().contains(dim)) {
            Expr product = value.times(coefficient);
            return product.shape().contains(dim)
                    ? multiplyByWeight(product, weight).sum(dim)
                    : multiplyByWeight(product, Reduce.total(weight, over));
        }
        return coefficient
                .onlyWhere(Reduce.total(weight.abs(), over))
                .times(multiplyByWeight(value, weight).sum(dim));
    }

    private static Expr multiplyByWeight(Expr value, Expr weight) {
        return value.onlyWhere(weight).times(weight);
    }

    /** The classes within which both values are equal, if there are few enough. */
    private Optional<RowPartition> findPartition(Expr value, Expr coefficient) {
        Optional<RowPartition> partition = lookUpPartition(List.of(value, coefficient));
        partition.ifPresent(found ->
                maxClassCount = Math.max(maxClassCount, found.getClasses().size()));
        return partition;
    }

    private int countClasses(Expr value) {
        return value.shape().contains(row)
                ? lookUpPartition(List.of(value))
                        .map(partition -> partition.getClasses().size())
                        .orElse(row.size())
                : 0;
    }

    private Optional<RowPartition> lookUpPartition(List<Expr> values) {
        return RowPartition.findRowData(row, values)
                .flatMap(data -> partitions.computeIfAbsent(
                        data, key -> RowPartition.of(row, key, row.size() / MIN_ROWS_PER_CLASS)));
    }

    /** The index of a constant among the two arguments of a node, or -1. */
    private static int findConstantArgument(Expr node) {
        return node.args().size() != 2
                ? -1
                : node.arg(1).isConstant() ? 1 : node.arg(0).isConstant() ? 0 : -1;
    }

    private static Expr isNonZero(Expr constant) {
        return constant.equalTo(0).complement();
    }

    private static boolean hasMixedSigns(Expr weight) {
        return !weight.atLeast(0).isAll(1) && !weight.atMost(0).isAll(1);
    }
}
