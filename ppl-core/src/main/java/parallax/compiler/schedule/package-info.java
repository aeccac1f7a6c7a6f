/** Lowering of a graph to tasks, and fusion of tasks into loops. */
@NullMarked
package parallax.compiler.schedule;

import org.jspecify.annotations.NullMarked;
