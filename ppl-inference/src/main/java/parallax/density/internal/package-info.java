/** Finite-difference curvature of a log density. */
@NullMarked
package parallax.density.internal;

import org.jspecify.annotations.NullMarked;
