/** Special functions, log-space arithmetic and samplers that distributions share. */
@NullMarked
package parallax.distribution.internal.special;

import org.jspecify.annotations.NullMarked;
