/** Probabilistic PCA: the closed-form estimator and its distribution. */
@NullMarked
package parallax.cca.ppca;

import org.jspecify.annotations.NullMarked;
