/** The sections of the report. */
@NullMarked
package parallax.cca.report.internal;

import org.jspecify.annotations.NullMarked;
