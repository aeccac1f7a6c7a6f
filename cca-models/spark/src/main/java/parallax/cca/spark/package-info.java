/** Parallax's estimators as stages of Spark ML, over one vector column for each view. */
@NullMarked
package parallax.cca.spark;

import org.jspecify.annotations.NullMarked;
