/** A model's log density on unconstrained space: all that a gradient engine sees. */
@NullMarked
package parallax.density;

import org.jspecify.annotations.NullMarked;
