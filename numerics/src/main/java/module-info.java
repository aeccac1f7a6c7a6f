/** Dense linear algebra, moments and random streams. */
// EJML has no module descriptor.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module parallax.numerics {
    requires transitive ejml.core;
    requires transitive ejml.ddense;
    requires transitive org.apache.commons.rng.api;
    requires org.apache.commons.rng.core;
    requires static com.fasterxml.jackson.core;
    requires static org.bytedeco.openblas;
    requires static transitive org.jspecify;

    exports parallax;
    exports parallax.numerics;

    // Internal, but unqualified, since a lower module does not name the libraries that are built on it.
    exports parallax.numerics.internal;
    exports parallax.numerics.internal.archive;
    exports parallax.numerics.internal.blas;
    exports parallax.numerics.internal.io;
    exports parallax.numerics.internal.labels;
    exports parallax.numerics.internal.linalg;
    exports parallax.numerics.internal.optimization;
    exports parallax.numerics.internal.statistics;
}
