/** Variational factors that keep several sites, or the steps of a chain, dependent, and the passes that find them among the terms. */
@NullMarked
package parallax.inference.meanfield.internal.structured;

import org.jspecify.annotations.NullMarked;
