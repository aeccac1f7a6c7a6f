/** Graph-to-graph optimisations that run before scheduling. */
@NullMarked
package parallax.compiler.optimize;

import org.jspecify.annotations.NullMarked;
