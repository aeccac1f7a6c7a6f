/** Measures each heuristic of an engine by switching it off. */
@NullMarked
package parallax.benchmarks.ablation;

import org.jspecify.annotations.NullMarked;
