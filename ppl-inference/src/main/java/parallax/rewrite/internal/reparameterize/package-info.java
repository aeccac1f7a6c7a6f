/** Non-centring, whitening and the removal of rotational symmetry. */
@NullMarked
package parallax.rewrite.internal.reparameterize;

import org.jspecify.annotations.NullMarked;
