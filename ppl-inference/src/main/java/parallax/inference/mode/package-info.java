/** The posterior mode, and the normal approximation around it. */
@NullMarked
package parallax.inference.mode;

import org.jspecify.annotations.NullMarked;
