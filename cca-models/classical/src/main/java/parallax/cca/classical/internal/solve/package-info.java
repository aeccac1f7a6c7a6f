/** The building blocks that the deterministic estimators share. Not part of the public API. */
@NullMarked
package parallax.cca.classical.internal.solve;

import org.jspecify.annotations.NullMarked;
