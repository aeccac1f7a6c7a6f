/** The list of deterministic methods, and its service provider. */
@NullMarked
package parallax.cca.classical.internal;

import org.jspecify.annotations.NullMarked;
