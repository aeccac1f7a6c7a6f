/** The distributions that the model builder gives to sites inside a scan. */
@NullMarked
package parallax.distribution.internal.series;

import org.jspecify.annotations.NullMarked;
