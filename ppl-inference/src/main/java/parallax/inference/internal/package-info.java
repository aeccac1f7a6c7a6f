/** What the engines share. */
@NullMarked
package parallax.inference.internal;

import org.jspecify.annotations.NullMarked;
