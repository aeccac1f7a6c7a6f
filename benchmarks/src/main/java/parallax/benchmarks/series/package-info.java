/** Our side of the suite of time series. */
@NullMarked
package parallax.benchmarks.series;

import org.jspecify.annotations.NullMarked;
