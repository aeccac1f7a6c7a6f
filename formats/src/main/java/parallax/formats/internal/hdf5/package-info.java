/** AnnData, MuData and 10x files in HDF5, and the HDF5 writer. */
@NullMarked
package parallax.formats.internal.hdf5;

import org.jspecify.annotations.NullMarked;
