/** The No-U-Turn sampler, with a warm-up that learns from gradients. */
@NullMarked
package parallax.inference.nuts;

import org.jspecify.annotations.NullMarked;
