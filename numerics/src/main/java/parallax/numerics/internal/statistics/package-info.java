/** Lazy centring and weighting of rows, and matching of columns. */
@NullMarked
package parallax.numerics.internal.statistics;

import org.jspecify.annotations.NullMarked;
