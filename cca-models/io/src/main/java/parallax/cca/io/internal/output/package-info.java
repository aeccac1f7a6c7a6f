/** Atomic writes of files and of result directories. */
@NullMarked
package parallax.cca.io.internal.output;

import org.jspecify.annotations.NullMarked;
