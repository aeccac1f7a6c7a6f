/** The normal variational families. */
@NullMarked
package parallax.inference.svi.internal.guide;

import org.jspecify.annotations.NullMarked;
