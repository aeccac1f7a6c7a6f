/** Rewrites by the sparse precision matrix of Gaussian latents, which is read from the graph of their density. */
@NullMarked
package parallax.rewrite.internal.gaussian;

import org.jspecify.annotations.NullMarked;
