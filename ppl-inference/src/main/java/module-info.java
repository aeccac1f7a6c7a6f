/** Rewrites, engines, posteriors and diagnostics. */
// Commons Math has no module descriptor.
@SuppressWarnings("requires-automatic")
module parallax.inference {
    requires transitive parallax.core;
    requires com.fasterxml.jackson.core;
    requires commons.math3;
    requires org.apache.commons.numbers.gamma;
    requires org.apache.commons.rng.sampling;

    exports parallax.alignment;
    exports parallax.comparison;
    exports parallax.density;
    exports parallax.diagnostics;
    exports parallax.inference;
    exports parallax.inference.gibbs;
    exports parallax.inference.meanfield;
    exports parallax.inference.mode;
    exports parallax.inference.nuts;
    exports parallax.inference.svi;
    exports parallax.io;
    exports parallax.posterior;
    exports parallax.rewrite;

    // Internal, but unqualified, since a lower module does not name the libraries that are built on it.
    exports parallax.alignment.internal;
    exports parallax.internal.rows;
    exports parallax.internal.rows.linear;
    exports parallax.internal.structure;
}
