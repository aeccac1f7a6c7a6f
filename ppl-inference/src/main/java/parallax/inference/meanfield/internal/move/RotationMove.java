package parallax.inference.meanfield.internal.move;

import java.util.List;

/** Proposes the linear map of a product's factors that minimises the {@link RotationObjective}. */
public record RotationMove(BilinearProduct product) implements Move {
    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        return product.factor(state.elbo()).size() == 0
                ? List.of()
                : List.of(Proposal.of(
                        state, () -> RotationObjective.optimise(product, state.elbo(), state.approximation())));
    }
}
