/** Sparse elimination as operations of the graph. */
@NullMarked
package parallax.graph.internal.sparse;

import org.jspecify.annotations.NullMarked;
