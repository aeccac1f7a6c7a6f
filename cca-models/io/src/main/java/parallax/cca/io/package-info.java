/** Reading views from files, and writing a fit's results. */
@NullMarked
package parallax.cca.io;

import org.jspecify.annotations.NullMarked;
