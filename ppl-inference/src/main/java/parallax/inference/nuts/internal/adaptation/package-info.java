/** Warm-up: step-size and mass-matrix adaptation. */
@NullMarked
package parallax.inference.nuts.internal.adaptation;

import org.jspecify.annotations.NullMarked;
