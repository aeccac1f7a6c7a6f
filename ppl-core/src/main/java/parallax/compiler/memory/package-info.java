/** Allocation of addresses in a program's work and constant arrays. */
@NullMarked
package parallax.compiler.memory;

import org.jspecify.annotations.NullMarked;
