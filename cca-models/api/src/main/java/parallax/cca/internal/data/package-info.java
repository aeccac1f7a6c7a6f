/** Column summaries, labels and whitening, for the data types and the estimators. */
@NullMarked
package parallax.cca.internal.data;

import org.jspecify.annotations.NullMarked;
