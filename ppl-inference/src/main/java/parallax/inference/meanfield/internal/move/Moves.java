package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.structured.PositiveNormalFamily;

/** Selects the moves that suit a model. */
public final class Moves {
    private Moves() {}

    /** The moves that keep the factors, and share one sweep. */
    public static List<Move> listAccelerations(Initializer.Start start, List<FactorProduct> products) {
        Elbo elbo = start.elbo();
        List<Move> moves = new ArrayList<>();
        if (Heuristic.MOMENTUM.isEnabled()) {
            moves.add(new Momentum());
        }
        for (FactorProduct product : products) {
            if (product.bilinear() != null && elbo.hasSurrogates() && Heuristic.SHIFT.isEnabled()) {
                ShiftMove.find(product.bilinear(), elbo, start.approximation()).ifPresent(moves::add);
                // An intercept for each row takes up a shift of the loadings.
                for (int loadings : product.bilinear().loadings()) {
                    BilinearProduct transposed = new BilinearProduct(
                            loadings, List.of(product.bilinear().scores()), Map.of());
                    ShiftMove.find(transposed, elbo, start.approximation()).ifPresent(moves::add);
                }
            }
            if (product.bilinear() == null
                    || !product.listSparseMembers(elbo).isEmpty()
                    || product.hasPositiveMember(elbo)) {
                moves.addAll(Heuristic.RESCALING.isEnabled() ? ScaleMove.findAll(product, elbo) : List.of());
            } else if (Heuristic.ROTATION.isEnabled()) {
                moves.add(new RotationMove(product.bilinear()));
            }
        }
        if (Heuristic.SHIFT.isEnabled()) {
            moves.addAll(ShiftMove.BetweenIntercepts.findAll(elbo));
        }
        if (Heuristic.OVERRELAXATION.isEnabled()) {
            moves.add(new GammaOverrelaxation());
        }
        return moves;
    }

    /** The moves that change the number or the basis of the factors, between sweeps. A new factor starts at {@code precisions}. */
    public static List<Move> listFactorMoves(
            Elbo elbo,
            VariationalPosterior precisions,
            List<FactorProduct> products,
            List<FactorProduct> prunable,
            UniformRandomProvider random) {
        List<Move> moves = new ArrayList<>();
        for (FactorProduct product : products) {
            if (product.bilinear() != null
                    && !product.listSparseMembers(elbo).isEmpty()
                    && Heuristic.SPARSE_ROTATION.isEnabled()) {
                moves.add(new SparseRotationMove(product.bilinear(), ScaleMove.findAll(product, elbo)));
            }
        }
        for (FactorProduct product : products) {
            if (product.bilinear() != null
                    && elbo.node(product.bilinear().scores()).family() instanceof PositiveNormalFamily) {
                moves.add(new NonNegativeRotationMove(product.bilinear()));
            }
        }
        prunable.forEach(product -> moves.add(new FactorPruningMove(product)));
        for (FactorProduct product : prunable) {
            if (product.supportsBirth(elbo) && Heuristic.BIRTH.isEnabled()) {
                moves.add(new FactorBirthMove(product, elbo, precisions, prunable, random));
            }
        }
        return moves;
    }
}
