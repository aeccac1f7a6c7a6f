/** The ELBO as a sum of products of sufficient statistics, its compression, and the coordinate update. */
@NullMarked
package parallax.inference.meanfield.internal.elbo;

import org.jspecify.annotations.NullMarked;
