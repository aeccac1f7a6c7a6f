package parallax.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.BadInputException;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.numerics.RandomStreams;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Rejects a model that depends on its pseudo-rows through more than their mean and covariance. Mixing the rows by a
 * reflection keeps exactly those, so a site may use the rows only if that leaves its density as it is.
 */
final class PseudoRowCheck {
    private static final double RELATIVE_TOLERANCE = 1e-7;

    private PseudoRowCheck() {}

    /** Mixes the rows of a value, in the same way for every value along {@code row}. */
    static Expr reflectRows(Expr value, Dim row) {
        Expr wave = Expr.index(row).plus(1).square().sin();
        Expr normal = wave.minus(wave.mean(row));
        return value.minus(normal.times(value.dot(normal, row)).times(2).dividedBy(normal.dot(normal, row)));
    }

    /** Compares the traces of one model function, run on the rows as given and on their reflection. */
    static void check(Trace trace, Trace reflected) {
        for (Dim row : trace.standIns().keySet()) {
            trace.sites().forEach(site -> checkLatents(trace, site, row));
        }
        List<Expr> originalDensities = evaluateDensities(trace, false);
        List<Expr> reflectedDensities = evaluateDensities(reflected, true);
        for (int i = 0; i < originalDensities.size(); i++) {
            double change = originalDensities
                    .get(i)
                    .sum()
                    .minus(reflectedDensities.get(i).sum())
                    .value()
                    .get();
            if (!(Math.abs(change)
                    <= RELATIVE_TOLERANCE
                            * originalDensities.get(i).abs().sum().value().get())) {
                throw createException(
                        trace.sites().get(i), "depends on more of the rows than their mean and covariance");
            }
        }
    }

    private static void checkLatents(Trace trace, Site site, Dim row) {
        if (site instanceof Site.Latent latent
                && site.shape().contains(row)
                && !latent.distribution().support().equals(Support.real())) {
            throw createException(site, "has a value for each row that is not Gaussian");
        }
        if (!(site instanceof Site.Deterministic)
                && !site.shape().contains(row)
                && trace.parents(site).stream()
                        .anyMatch(parent -> parent.shape().contains(row))) {
            throw createException(site, "ties the rows together");
        }
    }

    /** Each site's log density at an arbitrary point, which is the same on every call. */
    private static List<Expr> evaluateDensities(Trace trace, boolean reflected) {
        UniformRandomProvider random = RandomStreams.of(0);
        Map<Expr, Expr> point = new HashMap<>();
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            Expr value = site.distribution().support().anyMember();
            if (site.distribution().support() instanceof Support.Continuous support) {
                Shape free = site.shape().without(support.eventShape()).with(support.freeShape());
                value = support.constrain(Expr.of(Tensor.generate(free, cell -> random.nextDouble(0.1, 0.9))))
                        .value();
            }
            value = Graphs.substitute(value, point).expand(site.shape());
            for (Dim row : trace.standIns().keySet()) {
                value = reflected && site.shape().contains(row)
                        ? reflectRows(value, row).expand(site.shape())
                        : value;
            }
            point.put(site.value(), value);
        }
        return Graphs.substitute(trace.sites().stream().map(Site::logDensity).toList(), point);
    }

    private static BadInputException createException(Site site, String reason) {
        return new BadInputException(
                "Site \"" + site.name() + "\" " + reason + ", so moments cannot stand for the data."
                        + " That takes normal rows whose mean is linear in the data and in normal latents, and whose noise is"
                        + " the same in every row. Observe the rows themselves.");
    }
}
