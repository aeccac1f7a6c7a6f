/** Natural-gradient steps for non-conjugate densities, from their expectations by Gauss-Hermite quadrature. */
@NullMarked
package parallax.inference.meanfield.internal.quadrature;

import org.jspecify.annotations.NullMarked;
