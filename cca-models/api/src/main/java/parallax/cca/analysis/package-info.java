/** Choosing options by cross-validation, testing components, bootstrap intervals, and the record of a whole analysis. */
@NullMarked
package parallax.cca.analysis;

import org.jspecify.annotations.NullMarked;
