/** Estimators whose scores are linear in the data, and the dense ones among them: CCA and its relatives. */
@NullMarked
package parallax.cca.linear;

import org.jspecify.annotations.NullMarked;
