/** Our side of the outcome suite. */
@NullMarked
package parallax.benchmarks.outcome;

import org.jspecify.annotations.NullMarked;
