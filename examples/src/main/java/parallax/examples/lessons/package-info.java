/** The programs of docs/lessons. {@code examples/run 1} runs the first. */
@NullMarked
package parallax.examples.lessons;

import org.jspecify.annotations.NullMarked;
