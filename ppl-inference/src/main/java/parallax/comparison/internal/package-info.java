/** Pareto-smoothed importance sampling. */
@NullMarked
package parallax.comparison.internal;

import org.jspecify.annotations.NullMarked;
