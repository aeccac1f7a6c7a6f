package parallax.inference.meanfield.internal.move;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.PointEstimates;
import parallax.numerics.internal.Vectors;

/**
 * Carries the means of Gaussian nodes, and any point estimates, further along their latest step, by Nesterov's growing share. On real tables with
 * missing cells, scores and loadings otherwise move slowly in one direction for hundreds of sweeps.
 */
public final class Momentum implements Move {
    /** The first steps are long and change direction, and an easy fit ends within them. */
    private static final int PLAIN_STEPS = 8;

    private final Map<Integer, double[]> previousMeans = new HashMap<>();
    private int steps;

    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        return List.of(Proposal.of(state, () -> extrapolate(state.elbo(), state.approximation())));
    }

    private VariationalPosterior extrapolate(Elbo elbo, VariationalPosterior approximation) {
        double steady = ++steps - PLAIN_STEPS;
        double share = steady / (steady + 3);
        VariationalPosterior carried = approximation;
        for (Node node : elbo.nodes(GaussianMomentsFamily.class)) {
            GaussianFactor now = approximation.gaussian(node.id());
            double[] to = now.mean().cells;
            double[] from = previousMeans.put(node.id(), to);
            if (from != null && steady > 0) {
                carried = carried.with(
                        node.id(),
                        now.movedTo(now.mean().generate(cell -> to[cell] + share * (to[cell] - from[cell]))));
            }
        }
        PointEstimates estimates = PointEstimates.find(elbo).orElse(null);
        if (estimates != null) {
            double[] to = estimates.getCoordinates(approximation);
            double[] from = previousMeans.put(estimates.nodes().get(0).id(), to);
            if (from != null && steady > 0) {
                double[] ahead = to.clone();
                Vectors.addScaled(share, Vectors.difference(to, from), ahead);
                carried = estimates.moveIfValid(ahead, carried);
            }
        }
        return carried;
    }

    @Override
    public void reset() {
        previousMeans.clear();
        steps = 0;
    }
}
