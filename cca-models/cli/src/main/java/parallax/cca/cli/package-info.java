/** The {@code parallax} command: a thin layer over the Java API. */
@NullMarked
package parallax.cca.cli;

import org.jspecify.annotations.NullMarked;
