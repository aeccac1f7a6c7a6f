/** What precedes the conjugacy analysis: other coordinates for some sites, and quadratic surrogates for densities that are not conjugate. */
@NullMarked
package parallax.inference.meanfield.internal.formulation;

import org.jspecify.annotations.NullMarked;
