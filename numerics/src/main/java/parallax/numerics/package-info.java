/** Mergeable moments, disk-backed rows and random streams. */
@NullMarked
package parallax.numerics;

import org.jspecify.annotations.NullMarked;
