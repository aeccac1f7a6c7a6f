package parallax.posterior;

import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import parallax.graph.Blockwise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.sparse.SparseFactorization;
import parallax.posterior.Posterior.Quantity;

/** The draws of sites that come from one sparse factorisation for each draw. They are computed together, and the latest are kept. */
final class BlockDraws {
    /** Bounds the memory that stays in use, in numbers. */
    private static final int MAX_CELLS = 1 << 22;

    private final Evaluator evaluator;
    private final Collection<Quantity> quantities;
    private final Map<Quantity, Draws> latest = new HashMap<>();

    BlockDraws(Evaluator evaluator, Collection<Quantity> quantities) {
        this.evaluator = evaluator;
        this.quantities = quantities;
    }

    /** The draws of a quantity; empty if it needs no factorisation, or its block is too large to keep. */
    synchronized Optional<Draws> find(Quantity quantity) {
        if (!latest.containsKey(quantity)) {
            List<Quantity> block = findBlock(quantity);
            double cellCount =
                    block.stream().mapToDouble(member -> member.shape().cells()).sum();
            if (block.contains(quantity) && cellCount * evaluator.source().count() <= MAX_CELLS) {
                Iterator<Draws> draws = evaluator
                        .collect(
                                block.stream().map(Quantity::value).toList(),
                                block.stream().map(Quantity::shape).toList())
                        .iterator();
                latest.clear();
                block.forEach(member -> latest.put(member, draws.next()));
            }
        }
        return Optional.ofNullable(latest.get(quantity));
    }

    /** The listed latent sites that use a factorisation which this quantity uses. */
    private List<Quantity> findBlock(Quantity quantity) {
        Map<Expr, Expr> definitions = evaluator.definitions();
        Set<Expr> factors =
                Graphs.inOrder(List.of(definitions.getOrDefault(quantity.value(), quantity.value()))).stream()
                        .filter(node -> node.op() instanceof Blockwise blockwise
                                && blockwise.operation() instanceof SparseFactorization)
                        .collect(Collectors.toSet());
        if (factors.isEmpty()) {
            return List.of();
        }
        Set<Expr> dependents = Graphs.dependents(definitions.values(), factors);
        return quantities.stream()
                .filter(other -> other.listed() && dependents.contains(definitions.get(other.value())))
                .toList();
    }
}
