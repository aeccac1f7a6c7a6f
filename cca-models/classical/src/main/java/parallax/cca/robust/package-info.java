/** Estimators that resist outlying rows. */
@NullMarked
package parallax.cca.robust;

import org.jspecify.annotations.NullMarked;
