/** Compression of Gaussian rows to pseudo-rows with the same moments, and of repeated rows to weights. */
@NullMarked
package parallax.rewrite.internal.compress;

import org.jspecify.annotations.NullMarked;
