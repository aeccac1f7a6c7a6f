/** Multi-view data, and the estimator and fitted-model types that every method shares. */
@NullMarked
package parallax.cca;

import org.jspecify.annotations.NullMarked;
