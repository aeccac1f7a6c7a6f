/** The coding of an outcome as a view, and its prediction from a model's predictions of that view. */
@NullMarked
package parallax.cca.internal.outcome;

import org.jspecify.annotations.NullMarked;
