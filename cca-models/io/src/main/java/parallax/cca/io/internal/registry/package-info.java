/** Discovery of methods and model loaders. */
@NullMarked
package parallax.cca.io.internal.registry;

import org.jspecify.annotations.NullMarked;
