/** Our side of the calibration suite: random designs with a known truth, and what the Bayesian models make of them. */
@NullMarked
package parallax.benchmarks.calibration;

import org.jspecify.annotations.NullMarked;
