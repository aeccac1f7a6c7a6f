/** Parquet files. */
@NullMarked
package parallax.formats.internal.parquet;

import org.jspecify.annotations.NullMarked;
