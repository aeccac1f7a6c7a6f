/** Dialect sniffing, schema inference and scanning of delimited text. */
@NullMarked
package parallax.tables.internal.csv;

import org.jspecify.annotations.NullMarked;
