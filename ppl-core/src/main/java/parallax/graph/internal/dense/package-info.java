/** Operations on packed symmetric matrices, which only compiled gradients hold. */
@NullMarked
package parallax.graph.internal.dense;

import org.jspecify.annotations.NullMarked;
