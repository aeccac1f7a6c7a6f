/** Variable elimination: Gaussian marginalisation and discrete enumeration. */
@NullMarked
package parallax.rewrite.internal.eliminate;

import org.jspecify.annotations.NullMarked;
