/** Robust correlation indices, and the search that maximises them. */
@NullMarked
package parallax.cca.robust.internal;

import org.jspecify.annotations.NullMarked;
