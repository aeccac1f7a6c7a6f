/** Splits, residuals and replicates for resampling. */
@NullMarked
package parallax.cca.analysis.internal;

import org.jspecify.annotations.NullMarked;
