/** The parts of a factor model that can be exchanged: the priors of scores and loadings, and the observation model of a view. */
@NullMarked
package parallax.cca.bayesian.submodel;

import org.jspecify.annotations.NullMarked;
