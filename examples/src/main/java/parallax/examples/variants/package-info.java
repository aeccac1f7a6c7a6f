/** Probabilistic CCA, copied and changed in a few lines. Each variant runs on a simulated study. */
@NullMarked
package parallax.examples.variants;

import org.jspecify.annotations.NullMarked;
