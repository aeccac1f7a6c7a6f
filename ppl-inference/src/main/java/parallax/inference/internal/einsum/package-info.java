/** Dense arrays with labelled axes, and their contraction in the cheapest order. */
@NullMarked
package parallax.inference.internal.einsum;

import org.jspecify.annotations.NullMarked;
