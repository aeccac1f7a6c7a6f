/** Initialisation, and the moves that accelerate coordinate ascent or change the number of factors. */
@NullMarked
package parallax.inference.meanfield.internal.move;

import org.jspecify.annotations.NullMarked;
