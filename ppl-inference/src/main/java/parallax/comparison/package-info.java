/** How well models predict data that they have not seen: PSIS-LOO and WAIC. */
@NullMarked
package parallax.comparison;

import org.jspecify.annotations.NullMarked;
