/** Matrix products, on EJML or OpenBLAS. */
@NullMarked
package parallax.numerics.internal.blas;

import org.jspecify.annotations.NullMarked;
