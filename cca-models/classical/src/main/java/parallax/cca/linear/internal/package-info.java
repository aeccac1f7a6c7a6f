/** Decompositions and regressions of the linear estimators. */
@NullMarked
package parallax.cca.linear.internal;

import org.jspecify.annotations.NullMarked;
