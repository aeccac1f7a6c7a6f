/** The expression graph: tensor operations, their plain evaluation and their derivatives. */
@NullMarked
package parallax.graph;

import org.jspecify.annotations.NullMarked;
