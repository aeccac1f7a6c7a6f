/** Views from files, tables of results, and saved models. */
module parallax.cca.io {
    requires transitive parallax.cca.api;
    requires transitive parallax.tables;
    requires com.fasterxml.jackson.core;
    requires de.siegmar.fastcsv;

    exports parallax.cca.io;

    uses parallax.cca.internal.spi.MethodProvider;
}
