/** Convergence diagnostics for Markov chains, on plain arrays. */
@NullMarked
package parallax.diagnostics;

import org.jspecify.annotations.NullMarked;
