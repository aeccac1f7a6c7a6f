/** Atomic writes and JSON, for every module that saves files. */
@NullMarked
package parallax.numerics.internal.io;

import org.jspecify.annotations.NullMarked;
