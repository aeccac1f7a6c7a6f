/** The provider of the formats other than text tables. */
@NullMarked
package parallax.formats.internal;

import org.jspecify.annotations.NullMarked;
