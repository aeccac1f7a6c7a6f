/** Generation and loading of JVM classes. */
@NullMarked
package parallax.compiler.bytecode;

import org.jspecify.annotations.NullMarked;
