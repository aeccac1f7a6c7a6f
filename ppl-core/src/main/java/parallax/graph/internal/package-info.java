/** Evaluation of block operations, shared by plain evaluation and compiled code. */
@NullMarked
package parallax.graph.internal;

import org.jspecify.annotations.NullMarked;
