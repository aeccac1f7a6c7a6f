/** The report for a posterior of any model, by any engine. */
@NullMarked
package parallax.report.posterior;

import org.jspecify.annotations.NullMarked;
