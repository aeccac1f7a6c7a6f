/** Matrix constraints and tolerances that supports share. */
@NullMarked
package parallax.distribution.internal.support;

import org.jspecify.annotations.NullMarked;
