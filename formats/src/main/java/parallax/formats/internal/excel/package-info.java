/** Excel workbooks. */
@NullMarked
package parallax.formats.internal.excel;

import org.jspecify.annotations.NullMarked;
