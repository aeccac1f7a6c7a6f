/** Immutable arrays of numbers over named dimensions. */
@NullMarked
package parallax.tensor;

import org.jspecify.annotations.NullMarked;
