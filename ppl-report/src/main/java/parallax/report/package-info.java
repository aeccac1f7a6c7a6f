/** Pages of text and charts, each one HTML file that works offline. Start at {@link parallax.report.Page}. */
@NullMarked
package parallax.report;

import org.jspecify.annotations.NullMarked;
