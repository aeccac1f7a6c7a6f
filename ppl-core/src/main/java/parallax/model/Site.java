package parallax.model;

import java.util.function.UnaryOperator;
import parallax.distribution.Distribution;
import parallax.distribution.Noise;
import parallax.distribution.PointEstimate;
import parallax.graph.Expr;
import parallax.tensor.Shape;

/** A named quantity in a {@link Trace}. */
public sealed interface Site {
    /** The name, which no other site of the model has. */
    String name();

    /** The dimensions, in the order in which results list them. */
    Shape shape();

    /** What the rest of the model sees. */
    Expr value();

    /** The terms that this site adds to the log joint density: one per event, weights included. */
    Expr logDensity();

    /** A site that has a distribution. */
    sealed interface Random extends Site {
        /** The distribution, given the sites before it. */
        Distribution distribution();

        /** What the log density is multiplied by. */
        Expr scale();

        /** 0 for each cell whose data would not count. A site keeps this when it is conditioned on new data. */
        Expr mask();

        /** A draw from the distribution, with random streams of the site's own. */
        default Expr draw() {
            return SiteChecks.withSiteName(
                    name(), () -> distribution().draw(Noise.of(name(), shape())).expand(shape()));
        }

        /** Refuses parameters or a weight outside their domains, wherever {@code evaluate} makes them known. */
        default void checkParameters(UnaryOperator<Expr> evaluate) {
            SiteChecks.checkParameters(this, evaluate);
        }

        /** Does the same as {@link #checkParameters}, and also refuses data outside the support. */
        default void checkValues(UnaryOperator<Expr> evaluate) {
            SiteChecks.checkValues(this, evaluate);
        }
    }

    /** An unknown, whose value is a variable of the graph. */
    record Latent(String name, Shape shape, Expr value, Distribution distribution, Expr scale, Expr mask)
            implements Random {
        /** A site without a mask. */
        public Latent(String name, Shape shape, Expr value, Distribution distribution, Expr scale) {
            this(name, shape, value, distribution, scale, Expr.of(1));
        }

        /** Whether {@link ModelBuilder#param} declared the site, so that it is optimised and has no prior. */
        public boolean isPointEstimate() {
            return distribution instanceof PointEstimate;
        }

        @Override
        public Expr logDensity() {
            return SiteChecks.withSiteName(name, () -> SiteDensity.of(this));
        }
    }

    /**
     * Data.
     *
     * @param value the data as given, NaN included
     * @param present 1 for each cell that counts, and 0 for one that is missing or masked
     */
    record Observed(
            String name, Shape shape, Expr value, Distribution distribution, Expr present, Expr scale, Expr mask)
            implements Random {
        /** A site without a mask that would outlast its data. */
        public Observed(String name, Shape shape, Expr value, Distribution distribution, Expr present, Expr scale) {
            this(name, shape, value, distribution, present, scale, Expr.of(1));
        }

        /** The same data under another distribution. */
        public Observed withDistribution(Distribution other) {
            return new Observed(name, shape, value, other, present, scale, mask);
        }

        @Override
        public Expr logDensity() {
            return SiteChecks.withSiteName(name, () -> SiteDensity.of(this));
        }
    }

    /** A function of other sites, kept for the results. */
    record Deterministic(String name, Shape shape, Expr value) implements Site {
        @Override
        public Expr logDensity() {
            return Expr.of(0);
        }
    }

    /**
     * Terms added directly to the log density.
     *
     * @param scale the weight that {@code value} has already been multiplied by
     */
    record Factor(String name, Shape shape, Expr value, Expr scale) implements Site {
        /** A factor without a weight. */
        public Factor(String name, Shape shape, Expr value) {
            this(name, shape, value, Expr.of(1));
        }

        @Override
        public Expr logDensity() {
            return value;
        }
    }
}
