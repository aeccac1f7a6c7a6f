/** The interfaces by which jars of methods plug into the modules that do not depend on them. */
@NullMarked
package parallax.cca.internal.spi;

import org.jspecify.annotations.NullMarked;
