package parallax.compiler.optimize;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import parallax.graph.Blockwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.graph.internal.dense.GaussianTerms;
import parallax.graph.internal.dense.PackedCholesky;
import parallax.graph.internal.dense.PackedTriangle;
import parallax.numerics.internal.linalg.NativeCholesky;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Replaces the Cholesky factors in graphs that are about to be differentiated, once. A factor that serves only a log determinant and
 * quadratic forms becomes {@link GaussianTerms}, and any other large one a {@link PackedCholesky}.
 */
public final class CholeskyRules {
    /** The indexing of a smaller matrix costs as much as its other half. */
    private static final int MIN_SIZE = 10;

    private final Expr factor;
    private final Dim dim;

    private CholeskyRules(Expr factor) {
        this.factor = factor;
        dim = factor.op().actsOn().get(0);
    }

    /** Equivalent graphs whose gradients are cheaper. Common subexpressions must have been eliminated. */
    public static List<Expr> apply(List<Expr> roots) {
        List<Expr> result = roots;
        List<Expr> factors = findFactors(roots);
        // The last comes first, since replacing a factor rebuilds those that are computed from it.
        for (int index = factors.size() - 1; index >= 0; index--) {
            result = new CholeskyRules(factors.get(index)).replaceFactor(result);
        }
        return result;
    }

    private static List<Expr> findFactors(List<Expr> roots) {
        return Graphs.inOrder(roots).stream()
                .filter(node -> node.op() instanceof Blockwise blockwise
                        && blockwise.isCholesky()
                        && blockwise.actsOn().get(0).size() >= MIN_SIZE)
                .toList();
    }

    private List<Expr> replaceFactor(List<Expr> roots) {
        return fuseGaussianTerms(roots)
                .orElseGet(() -> NativeCholesky.isFaster(dim.size())
                        ? Graphs.substitute(roots, Map.of(factor, new PackedCholesky(dim).apply(packMatrix())))
                        : roots);
    }

    private Expr packMatrix() {
        return new PackedTriangle(dim).pack(factor.arg(0));
    }

    private Optional<List<Expr>> fuseGaussianTerms(List<Expr> roots) {
        Set<Expr> dependents = Graphs.dependents(roots, Set.of(factor));
        Expr solve = dependents.stream().filter(this::isSolve).findFirst().orElse(null);
        if (solve == null
                || dependents.contains(solve.arg(1))
                || solve.arg(1).shape().contains(dim.twin())) {
            return Optional.empty();
        }
        GaussianTerms terms = new GaussianTerms(dim, solve.shape().without(factor.shape()));
        Expr result = terms.apply(packMatrix(), solve.arg(1));
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr node : dependents) {
            Expr replacement = findReplacement(node, solve, terms, result);
            if (replacement != null) {
                replacements.put(node, replacement);
            }
        }
        List<Expr> fused = Graphs.substitute(roots, replacements);
        return Graphs.inOrder(fused).contains(factor) ? Optional.empty() : Optional.of(fused);
    }

    private @Nullable Expr findReplacement(Expr node, Expr solve, GaussianTerms terms, Expr result) {
        if (node.is(Functions.LESS) && node.arg(0).isAll(0) && isDiagonal(node.arg(1))) {
            // The test that the matrix is positive definite.
            return terms.getLogDeterminant(result)
                    .greaterThan(Double.NEGATIVE_INFINITY)
                    .expand(node.shape());
        } else if (!(node.op() instanceof Reduce reduce
                && reduce.kind() == Reduce.Kind.SUM
                && reduce.over().contains(dim))) {
            return null;
        }
        Expr summand = node.arg(0);
        Shape rest = node.op().actsOn().without(dim);
        if (summand.is(Functions.LOG) && isDiagonal(summand.arg(0))) {
            return terms.getLogDeterminant(result).times(0.5).sum(rest);
        }
        boolean isSquare = summand.is(Functions.POWER)
                && summand.arg(0).equals(solve)
                && summand.arg(1).isAll(2);
        return isSquare
                ? terms.getQuadraticForms(result)
                        .expand(summand.shape().without(dim))
                        .sum(rest)
                : null;
    }

    private boolean isSolve(Expr node) {
        return node.op() instanceof Blockwise blockwise
                && blockwise.isLowerSolve()
                && node.arg(0).equals(factor)
                && blockwise.actsOn().equals(factor.op().actsOn());
    }

    private boolean isDiagonal(Expr node) {
        return node.op().equals(new Gather(Shape.of(dim.twin())))
                && node.arg(0).equals(factor)
                && node.arg(1).op().equals(Expr.index(dim).op());
    }
}
