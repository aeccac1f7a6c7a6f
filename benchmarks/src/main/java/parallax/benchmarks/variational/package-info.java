/** Our side of the variational suite. */
@NullMarked
package parallax.benchmarks.variational;

import org.jspecify.annotations.NullMarked;
