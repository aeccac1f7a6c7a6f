/** Solvers and penalty selection of the sparse estimators. */
@NullMarked
package parallax.cca.sparse.internal;

import org.jspecify.annotations.NullMarked;
