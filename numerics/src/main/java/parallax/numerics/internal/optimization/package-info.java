/** Unconstrained minimisation by L-BFGS. */
@NullMarked
package parallax.numerics.internal.optimization;

import org.jspecify.annotations.NullMarked;
