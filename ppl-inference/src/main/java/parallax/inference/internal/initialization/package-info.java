/** Initial values and pilot estimates. */
@NullMarked
package parallax.inference.internal.initialization;

import org.jspecify.annotations.NullMarked;
