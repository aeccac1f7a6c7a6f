package parallax.inference.meanfield;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.BadInputException;
import parallax.density.Target;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.Settings;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/** The warnings of a finished fit. */
record FitWarnings(Trace trace, Settings settings) {
    List<String> listAll(CoordinateAscent ascent, Map<Expr, Posterior.Exact> moments) {
        List<String> warnings = new ArrayList<>();
        if (!ascent.converged()) {
            warnings.add("Not converged after " + settings.get(MeanField.MAX_SWEEPS)
                    + " sweeps: the ELBO gain still exceeds the tolerance. Raise `maxSweeps`.");
        }
        AscentState state = ascent.state();
        state.kept().forEach((name, kept) -> {
            if (kept.isEmpty()) {
                warnings.add("No factor is left along \"" + name + "\": the data shows nothing beyond its noise.");
            }
        });
        state.elbo().terms().stream()
                .filter(term -> term.isLikelihood()
                        && !state.elbo().isSurrogate(term)
                        && Math.abs(term.expectation(state.approximation())) * LogJoint.ROUNDING
                                > 0.005 * cellsOf(term.site()))
                .map(term -> term.site().name())
                .distinct()
                .forEach(
                        name -> warnings.add(
                                "The noise of \"" + name + "\" is under 1e-5 of its values, too small to tell"
                                        + " from rounding, so it is overstated. Some of its values repeat or combine others exactly, or all lie far from zero."));
        findInvalidParameter(moments).ifPresent(warnings::add);
        return warnings;
    }

    /** The updates see only the formula of a density, which may be finite outside the domain of a parameter. */
    private Optional<String> findInvalidParameter(Map<Expr, Posterior.Exact> moments) {
        Map<Expr, Expr> means = new HashMap<>();
        trace.sites(Site.Latent.class).forEach(site -> {
            Posterior.Exact exact = moments.get(site.value());
            // A conjugate Gaussian enters only parameters that may be any number, and those are as large as the data.
            if (exact != null
                    && site.distribution().support() instanceof Support.Continuous support
                    && !support.equals(Support.real())) {
                means.put(site.value(), exact.mean().expand(site.shape()));
            }
        });
        try {
            trace.sites(Site.Random.class)
                    .forEach(site -> site.checkParameters(value -> Graphs.substitute(value, means)));
            return Optional.empty();
        } catch (BadInputException invalid) {
            return Optional.of(
                    "The posterior means are invalid. " + invalid.getMessage() + Target.INVALID_VALUE_REMEDY);
        }
    }

    private double cellsOf(Site site) {
        return site.shape().dims().stream().mapToDouble(this::sizeOf).reduce(1, (a, b) -> a * b);
    }

    private double sizeOf(Dim dim) {
        return trace.standIns().getOrDefault(dim, (double) dim.size());
    }
}
