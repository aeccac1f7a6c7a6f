/** Post-processing that removes the arbitrary orientation of factors from posterior draws. */
@NullMarked
package parallax.alignment;

import org.jspecify.annotations.NullMarked;
