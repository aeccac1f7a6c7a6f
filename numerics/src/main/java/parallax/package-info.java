/** What every part of Parallax shares: the error for bad input, and progress reports. */
@NullMarked
package parallax;

import org.jspecify.annotations.NullMarked;
