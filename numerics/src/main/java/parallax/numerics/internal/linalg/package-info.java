/** Dense matrix utilities and decompositions, on EJML or LAPACK. */
@NullMarked
package parallax.numerics.internal.linalg;

import org.jspecify.annotations.NullMarked;
