/** Our side of the sweep, which times every feature as its input grows. */
@NullMarked
package parallax.benchmarks.sweep;

import org.jspecify.annotations.NullMarked;
