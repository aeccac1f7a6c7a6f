/** CSV files and Stan's JSON as the data of a model. */
module parallax.data {
    requires transitive parallax.core;
    requires transitive parallax.tables;
    requires com.fasterxml.jackson.core;

    exports parallax.data;
}
