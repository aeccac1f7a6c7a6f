/** The service provider of the Bayesian methods. */
@NullMarked
package parallax.cca.bayesian.internal.spi;

import org.jspecify.annotations.NullMarked;
