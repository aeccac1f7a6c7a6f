/** The precision and covariance matrices of many Gaussian vectors, in forms that cost less than a dense matrix for each. */
@NullMarked
package parallax.inference.internal.covariance;

import org.jspecify.annotations.NullMarked;
