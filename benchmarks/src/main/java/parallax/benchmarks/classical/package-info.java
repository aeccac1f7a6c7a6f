/** Our side of the suite that times the deterministic estimators. */
@NullMarked
package parallax.benchmarks.classical;

import org.jspecify.annotations.NullMarked;
