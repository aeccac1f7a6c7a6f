/** Vector arithmetic, an inlinable exponential, deterministic parallel loops, heap checks and generator seeding. */
@NullMarked
package parallax.numerics.internal;

import org.jspecify.annotations.NullMarked;
