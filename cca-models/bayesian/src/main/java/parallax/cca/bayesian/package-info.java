/** Bayesian multi-view models. Each is a short model definition, and the engines do the rest. */
@NullMarked
package parallax.cca.bayesian;

import org.jspecify.annotations.NullMarked;
