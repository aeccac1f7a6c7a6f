package parallax.inference.meanfield.internal.elbo;

import java.util.function.Predicate;
import java.util.stream.Stream;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.numerics.internal.Heap;

/** The memory that a fit cannot do without. */
public final class MemoryEstimate {
    /** A sweep holds the last variational factors, the next ones, their squares, and the product that those meet. */
    private static final int COPIES = 4;

    private MemoryEstimate() {}

    /** Refuses, before any sweep, a fit that the heap cannot hold. */
    public static void require(Elbo elbo) {
        require(elbo, node -> true);
    }

    /** The same for a fit that is past its start, which is the only time that it stores a streamed table. */
    public static void requireForSweeps(Elbo elbo) {
        require(
                elbo,
                node -> node.shape().rank() < 2 || !elbo.listStreamedTables().contains(elbo.getOwner(node)));
    }

    private static void require(Elbo elbo, Predicate<Node> isStored) {
        double data = elbo.terms().stream()
                .flatMap(term -> term.uses().stream())
                .flatMap(
                        use -> use.atom() instanceof Atom.Known known ? Stream.of(known.array().cells) : Stream.empty())
                .distinct()
                .mapToDouble(cells -> cells.length)
                .sum();
        double approximation = elbo.nodes().stream()
                .filter(isStored)
                .mapToDouble(node -> node.shape().cells() + covarianceCells(node, elbo))
                .sum();
        Heap.require(
                data + COPIES * approximation,
                "This mean-field fit",
                "Start from fewer factors or features, or fit with Svi, which keeps no covariance matrices.");
    }

    /** The blocks share one matrix, or a few, unless a term of their square ties their plates to their cells. */
    private static double covarianceCells(Node node, Elbo elbo) {
        if (!node.family().has(Statistic.SQUARE)) {
            return 0;
        }
        double cells = node.block().cells() * node.block().cells();
        for (int plate = 0; plate < node.plates().rank(); plate++) {
            cells *= variesAlong(plate, node, elbo) ? node.plates().get(plate).size() : 1;
        }
        return cells;
    }

    private static boolean variesAlong(int plate, Node node, Elbo elbo) {
        return elbo.termsOf(node.id()).stream().anyMatch(term -> {
            int use = term.positionOf(node.id());
            return term.uses().get(use).is(Statistic.SQUARE)
                    && term.isShared(use, plate)
                    && !(node.shape().rank() == 2
                            && node.block().rank() == 1
                            && SeparableTerms.isSeparable(node, term));
        });
    }
}
