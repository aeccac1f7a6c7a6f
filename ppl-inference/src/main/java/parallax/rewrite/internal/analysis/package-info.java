/** Analyses of a model's graph that several rewrites share. */
@NullMarked
package parallax.rewrite.internal.analysis;

import org.jspecify.annotations.NullMarked;
