package parallax.inference.meanfield;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.math3.stat.StatUtils;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Compression;
import parallax.inference.meanfield.internal.elbo.ConstantFolding;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.tensor.Shape;

/**
 * The bound restricted to one variational factor for all cells of a pooled Gamma node. A noise precision for each feature keeps the features of
 * a wide table from being compressed, but where the noise is equal, a fit with that restriction is within a sweep or two of the optimum.
 *
 * @param compressed the restricted bound, with the dimensions of the {@code tied} nodes compressed
 * @param tied the nodes as they are without the restriction
 */
record CompletePooling(Compression.Compressed compressed, List<Node> tied) {
    /** If the logarithms of a node's cells have a larger sd once they are free, the restricted fit may have made factors of the differences. */
    private static final double MAX_LOG_SD = 0.1;

    /** With fewer cells, compression saves less than a fit that is given up costs. */
    private static final int MIN_CELLS = 400;

    /** Ties every pooled node whose dimension can then be compressed; empty if there is none. */
    static Optional<CompletePooling> find(Elbo whole, ConstantFolding folding) {
        Compression.Compressed compressed = Compression.Compressed.of(whole);
        List<Node> tied = new ArrayList<>();

        for (Node node : whole.nodes(GammaFamily.class)) {
            if (node.shape().rank() == 1
                    && node.shape().size() >= MIN_CELLS
                    && !whole.getCollapsedParents(node).isEmpty()) {
                Compression compression = new Compression(
                        tie(compressed.elbo(), node, folding), node.shape().get(0));
                if (compression.findInapplicableReason().isEmpty()) {
                    compressed = compressed.andThen(compression.apply());
                    tied.add(node);
                }
            }
        }
        return tied.isEmpty() ? Optional.empty() : Optional.of(new CompletePooling(compressed, tied));
    }

    private static Elbo tie(Elbo elbo, Node node, ConstantFolding folding) {
        Node scalar = new Node(
                node.id(),
                node.name(),
                node.family(),
                Shape.SCALAR,
                Shape.SCALAR,
                node.multiplicity() * node.shape().size());
        return new Elbo(
                elbo.nodes().stream()
                        .map(other -> other.id() == node.id() ? scalar : other)
                        .toList(),
                elbo.terms().stream()
                        .map(term -> term.positionOf(node.id()) < 0
                                ? term
                                : term.with(folding.fold(term.monomial()
                                        .with(term.uses().stream()
                                                .map(use ->
                                                        use.node() == node.id() ? new Use(use.atom(), List.of()) : use)
                                                .toList()))))
                        .toList());
    }

    /** The state in {@code unrestricted}, which has the same factors, with the tied nodes refitted; empty if the cells prove to differ. */
    Optional<AscentState> lift(AscentState restricted, Elbo unrestricted) {
        VariationalPosterior approximation =
                unrestricted.update(tied, compressed.onOwnRows().apply(restricted.approximation()));
        boolean cellsAreAlike = tied.stream()
                .map(node -> approximation.get(node.id()).expected(Statistic.LOG).cells)
                .allMatch(logs -> StatUtils.variance(logs) < MAX_LOG_SD * MAX_LOG_SD);
        return cellsAreAlike
                ? Optional.of(new AscentState(
                        unrestricted, approximation, unrestricted.value(approximation), restricted.kept()))
                : Optional.empty();
    }
}
