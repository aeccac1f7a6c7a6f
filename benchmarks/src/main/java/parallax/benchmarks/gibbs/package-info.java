/** Our side of the suite of the Gibbs engine. */
@NullMarked
package parallax.benchmarks.gibbs;

import org.jspecify.annotations.NullMarked;
