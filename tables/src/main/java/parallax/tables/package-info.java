/** The options for reading a table. */
@NullMarked
package parallax.tables;

import org.jspecify.annotations.NullMarked;
