/** The ELBO update by Adam, and its convergence test. */
@NullMarked
package parallax.inference.svi.internal.optimizer;

import org.jspecify.annotations.NullMarked;
