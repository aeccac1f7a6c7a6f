/** Turns expression graphs into JVM code: fused loops over buffers that are planned once. Not part of the public API. */
@NullMarked
package parallax.compiler;

import org.jspecify.annotations.NullMarked;
