/** Derives the updates of one Gibbs sweep from the conjugacy analysis, and compiles them into one program. */
@NullMarked
package parallax.inference.gibbs.internal;

import org.jspecify.annotations.NullMarked;
