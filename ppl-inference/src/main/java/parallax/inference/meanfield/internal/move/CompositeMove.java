package parallax.inference.meanfield.internal.move;

import java.util.List;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.VariationalPosterior;

/** Applies moves that keep the factors one after another, so that they share one sweep. With none, that is a plain sweep. */
public record CompositeMove(List<Move> parts) implements Move {
    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        return List.of(Proposal.of(state, () -> applyParts(state, status)));
    }

    private VariationalPosterior applyParts(AscentState state, Status status) {
        AscentState moved = state;
        for (Move part : parts) {
            for (Proposal proposal : part.propose(moved, status)) {
                moved = new AscentState(state.elbo(), proposal.start().get(), Double.NaN, state.kept());
            }
        }
        for (Node node : state.elbo().nodes(GaussianMomentsFamily.class)) {
            GaussianFactor original = state.approximation().gaussian(node.id());
            if (!original.equals(moved.approximation().get(node.id()))) {
                // The cached squares of a replaced factor would fill the heap during the sweep.
                original.clearCache();
            }
        }
        return moved.approximation();
    }

    @Override
    public void observe(AscentState accepted) {
        parts.forEach(part -> part.observe(accepted));
    }

    @Override
    public void reset() {
        parts.forEach(Move::reset);
    }
}
