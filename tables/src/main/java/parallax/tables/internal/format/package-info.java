/** Detects the format of a file, and defines the service that reads formats other than text tables. */
@NullMarked
package parallax.tables.internal.format;

import org.jspecify.annotations.NullMarked;
