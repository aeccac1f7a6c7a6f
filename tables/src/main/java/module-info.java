/** Dialect sniffing, schema inference and scanning of text tables. */
module parallax.tables {
    requires transitive parallax.numerics;
    requires com.fasterxml.jackson.core;

    exports parallax.tables;

    // Internal, but unqualified, since a lower module does not name the libraries that are built on it.
    exports parallax.tables.internal.csv;
    exports parallax.tables.internal.format;

    uses parallax.tables.internal.format.FormatProvider;
}
