/**
 * The conjugacy analysis: each site's own log density, expanded into a sum of products of sufficient statistics. It is a function of the
 * trace alone, and holds no state of any fit.
 */
@NullMarked
package parallax.inference.internal.conjugacy;

import org.jspecify.annotations.NullMarked;
