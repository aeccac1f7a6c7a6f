/** A whole job for spark-submit. */
@NullMarked
package parallax.cca.spark.example;

import org.jspecify.annotations.NullMarked;
