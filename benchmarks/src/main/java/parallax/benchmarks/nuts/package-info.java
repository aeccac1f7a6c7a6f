/** Our side of the suites that time NUTS. */
@NullMarked
package parallax.benchmarks.nuts;

import org.jspecify.annotations.NullMarked;
