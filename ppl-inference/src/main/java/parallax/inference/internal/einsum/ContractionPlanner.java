package parallax.inference.internal.einsum;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Builds sums of products of expressions in the order that takes the least arithmetic, reusing the products that it built before. */
public final class ContractionPlanner {
    /** The search takes time in 3 to the power of the number of operands. */
    private static final int MAX_SEARCHED_OPERANDS = 9;

    /** A product of constants is computed once, and not in each of about this many sweeps. */
    private static final double SWEEP_COUNT = 1000;

    private final Map<Product, Expr> built = new HashMap<>();

    /** The key of a sum of products: how often each operand occurs, and the dimensions that stay. */
    private record Product(Map<Expr, Integer> powers, Set<Dim> kept) {}

    /** The product of the operands, summed along those of their dimensions that are not {@code kept}. */
    public Expr contract(List<Expr> operands, Shape kept) {
        if (operands.size() > MAX_SEARCHED_OPERANDS) {
            List<Expr> fewer = new ArrayList<>(operands);
            fewer.sort(Comparator.comparingDouble(operand -> operand.shape().cells()));
            fewer.add(fewer.remove(0).times(fewer.remove(0)));
            return contract(fewer, kept);
        }
        return operands.isEmpty() ? Expr.of(1) : new Search(operands, kept).build((1 << operands.size()) - 1);
    }

    /** Dynamic programming over the subsets of the operands, each a bit mask. */
    private final class Search {
        private final List<Expr> operands;
        private final Shape[] shapes;
        private final Product[] products;
        private final int[] splits;

        Search(List<Expr> operands, Shape kept) {
            this.operands = operands;
            int count = 1 << operands.size();
            shapes = new Shape[count];
            products = new Product[count];
            splits = new int[count];
            double[] costs = new double[count];
            for (int subset = 1; subset < count; subset++) {
                List<Expr> members = select(subset);
                shapes[subset] = Expr.spanOf(members).sharedWith(kept.with(Expr.spanOf(select(~subset))));
                Map<Expr, Integer> powers = new HashMap<>();
                members.forEach(member -> powers.merge(member, 1, Integer::sum));
                products[subset] = new Product(powers, Set.copyOf(shapes[subset].dims()));
                if (members.size() == 1 || built.containsKey(products[subset])) {
                    continue;
                }
                double weight = isFoldable(members, shapes[subset]) ? 1 / SWEEP_COUNT : 1;
                costs[subset] = Double.POSITIVE_INFINITY;
                for (int left = (subset - 1) & subset; left > (subset ^ left); left = (left - 1) & subset) {
                    int right = subset ^ left;
                    double cost = costs[left]
                            + costs[right]
                            + weight * shapes[left].with(shapes[right]).cells();
                    if (cost < costs[subset]) {
                        costs[subset] = cost;
                        splits[subset] = left;
                    }
                }
            }
        }

        /** A constant that is larger than its operands would cost memory, and as much time to read as to compute. */
        private boolean isFoldable(List<Expr> members, Shape result) {
            return members.stream().allMatch(Expr::isConstant)
                    && members.stream().anyMatch(member -> member.shape().cells() >= result.cells());
        }

        private List<Expr> select(int subset) {
            List<Expr> members = new ArrayList<>();
            for (int index = 0; index < operands.size(); index++) {
                if (((subset >> index) & 1) == 1) {
                    members.add(operands.get(index));
                }
            }
            return members;
        }

        Expr build(int subset) {
            Expr product = built.get(products[subset]);
            if (product == null) {
                boolean isSingle = Integer.bitCount(subset) == 1;
                Expr left = isSingle ? select(subset).get(0) : build(splits[subset]);
                Expr right = isSingle ? Expr.of(1) : build(subset ^ splits[subset]);
                product = Dot.contract(
                        left, right, left.shape().with(right.shape()).without(shapes[subset]));
                built.put(products[subset], product);
            }
            return product;
        }
    }
}
