/** Models of posteriordb (Magnusson et al.), written plainly. Their sites carry the names of its reference draws. */
@NullMarked
package parallax.examples.posteriordb;

import org.jspecify.annotations.NullMarked;
