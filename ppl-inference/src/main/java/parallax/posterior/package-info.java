/** What every engine returns: labelled draws, their summaries and diagnostics, and predictions. */
@NullMarked
package parallax.posterior;

import org.jspecify.annotations.NullMarked;
