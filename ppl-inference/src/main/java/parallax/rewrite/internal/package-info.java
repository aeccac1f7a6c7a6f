/** The pipeline that applies the rewrites in order. */
@NullMarked
package parallax.rewrite.internal;

import org.jspecify.annotations.NullMarked;
