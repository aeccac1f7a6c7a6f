/** What rewrites, initialisers, engines and predictions need to know of a model's structure. */
@NullMarked
package parallax.internal.structure;

import org.jspecify.annotations.NullMarked;
