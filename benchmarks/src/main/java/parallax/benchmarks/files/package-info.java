/** Timings of the readers. */
@NullMarked
package parallax.benchmarks.files;

import org.jspecify.annotations.NullMarked;
