/** Stochastic variational inference, with automatic guides and guides that users write. */
@NullMarked
package parallax.inference.svi;

import org.jspecify.annotations.NullMarked;
