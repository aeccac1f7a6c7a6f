/** Lists of row ids, column names and levels, which tables and views share. */
@NullMarked
package parallax.numerics.internal.labels;

import org.jspecify.annotations.NullMarked;
