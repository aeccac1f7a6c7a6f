/** The exponential families of the variational factors, with their expected sufficient statistics and entropies. */
@NullMarked
package parallax.inference.internal.family;

import org.jspecify.annotations.NullMarked;
