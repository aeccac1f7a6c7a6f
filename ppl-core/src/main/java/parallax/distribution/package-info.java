/** Probability distributions, each with its density and its sampler stated once, and the sets that they live on. */
@NullMarked
package parallax.distribution;

import org.jspecify.annotations.NullMarked;
