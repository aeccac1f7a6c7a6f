/** Graph transformations: index pushdown and speculative specialisation. */
@NullMarked
package parallax.graph.internal.transform;

import org.jspecify.annotations.NullMarked;
