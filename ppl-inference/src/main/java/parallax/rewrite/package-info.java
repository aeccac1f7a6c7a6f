/** Rewrites that match the structure of a graph and make the same posterior cheaper to fit. */
@NullMarked
package parallax.rewrite;

import org.jspecify.annotations.NullMarked;
