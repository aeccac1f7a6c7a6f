/** Kernel CCA, for relations that are not linear. */
@NullMarked
package parallax.cca.kernel;

import org.jspecify.annotations.NullMarked;
