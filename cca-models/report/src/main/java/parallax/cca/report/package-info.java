/** The report of a multi-view analysis. */
@NullMarked
package parallax.cca.report;

import org.jspecify.annotations.NullMarked;
