/** The intermediate representation: values, tasks and loop nests. */
@NullMarked
package parallax.compiler.loop;

import org.jspecify.annotations.NullMarked;
