/** NumPy, Matrix Market and 10x matrices, and the decoding of numbers that HDF5 shares with them. */
@NullMarked
package parallax.formats.internal.matrix;

import org.jspecify.annotations.NullMarked;
