/**
 * Runs long loops tile by tile, as short passes over separate arrays that stay in cache. The JIT of Java 17 vectorises
 * such passes with no flag, which it does not do for a fused loop over one array at arbitrary offsets.
 */
@NullMarked
package parallax.compiler.tile;

import org.jspecify.annotations.NullMarked;
