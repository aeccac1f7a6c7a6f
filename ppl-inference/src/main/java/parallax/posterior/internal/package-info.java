/** Reading a posterior's draws, for code that post-processes a fit. */
@NullMarked
package parallax.posterior.internal;

import org.jspecify.annotations.NullMarked;
