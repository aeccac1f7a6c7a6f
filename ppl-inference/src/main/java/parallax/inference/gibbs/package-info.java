/** Gibbs sampling, with exact conditionals wherever a model is conjugate. */
@NullMarked
package parallax.inference.gibbs;

import org.jspecify.annotations.NullMarked;
