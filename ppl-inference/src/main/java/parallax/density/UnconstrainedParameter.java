package parallax.density;

import java.util.List;
import java.util.function.Function;
import parallax.distribution.PointEstimate;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * How a latent site is reached from unconstrained numbers.
 *
 * @param site the site
 * @param coordinates the unconstrained numbers
 * @param value the site's value in terms of them, and of the sites that its bounds depend on
 * @param logJacobian terms whose sum corrects the density for that map
 * @param start where engines begin
 */
public record UnconstrainedParameter(Site.Latent site, Expr coordinates, Expr value, Expr logJacobian, Start start) {
    /**
     * Engines begin each coordinate at a random point within {@code radius} of {@code centre}.
     *
     * @param isGiven whether the centre is a value from {@code startingAt}, at which a chain must begin
     */
    public record Start(Expr centre, Expr radius, boolean isGiven) {
        /** Stan's radius. */
        public static final double DEFAULT_RADIUS = 2;

        private static final double RELATIVE_JITTER = 0.01;

        /** A range that the library chose. */
        public Start(Expr centre, Expr radius) {
            this(centre, radius, false);
        }

        /** For when nothing is known. */
        public static Start wide() {
            return new Start(Expr.of(0), Expr.of(DEFAULT_RADIUS));
        }

        static Start givenAt(Expr centre) {
            return new Start(centre, Expr.of(0), true);
        }

        /** Equal initial values, as of the columns of a weight matrix, are a saddle point, which the jitter leaves. */
        static Start jitteredAt(Expr centre) {
            return new Start(
                    centre, Expr.where(centre, centre.abs().min(1), Expr.of(1)).times(RELATIVE_JITTER));
        }
    }

    /** The site in the coordinates of its support. */
    public static UnconstrainedParameter of(Site.Latent site, Support.Continuous support) {
        Shape batch = site.shape().without(support.eventShape());
        Expr coordinates = Expr.variable(site.name(), batch.with(support.freeShape()));
        Support.Constrained constrained = support.constrain(coordinates);
        Expr value = constrained.value().expand(site.shape());
        return site.distribution() instanceof PointEstimate estimate
                ? new UnconstrainedParameter(
                        site,
                        coordinates,
                        value,
                        Expr.of(0),
                        Start.jitteredAt(support.unconstrain(estimate.initialValue())))
                : new UnconstrainedParameter(
                        site, coordinates, value, constrained.logJacobian().expand(batch), Start.wide());
    }

    /** The coordinates of a continuous site's support, in terms of the site's variable. */
    public static Expr unconstrain(Site.Latent site) {
        return ((Support.Continuous) site.distribution().support()).unconstrain(site.value());
    }

    /** A constant for each unknown, laid out as their coordinates are, end to end. */
    public static double[] flatten(List<UnconstrainedParameter> unknowns, Function<UnconstrainedParameter, Expr> part) {
        double[] flat = new double
                [unknowns.stream()
                        .mapToInt(unknown -> unknown.coordinates.shape().size())
                        .sum()];
        int start = 0;
        for (UnconstrainedParameter unknown : unknowns) {
            Tensor block = part.apply(unknown).value().arranged(unknown.coordinates.shape());
            block.copyTo(flat, start);
            start += block.size();
        }
        return flat;
    }

    /** The same unknown with another start. */
    public UnconstrainedParameter startingAt(Expr centre, Expr radius) {
        return startingAt(new Start(centre, radius));
    }

    UnconstrainedParameter startingAt(Start other) {
        return new UnconstrainedParameter(site, coordinates, value, logJacobian, other);
    }

    /** Whether the coordinates are the site's own cells. */
    public boolean isPlain() {
        return value.equals(coordinates);
    }
}
