/** Stochastic gradient estimators and control variates. */
@NullMarked
package parallax.inference.svi.internal.gradient;

import org.jspecify.annotations.NullMarked;
