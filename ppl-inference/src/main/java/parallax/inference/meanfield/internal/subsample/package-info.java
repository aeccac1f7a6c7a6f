/** Starts the fit of a tall non-conjugate table from fits of growing subsamples of its rows. */
@NullMarked
package parallax.inference.meanfield.internal.subsample;

import org.jspecify.annotations.NullMarked;
