/** Models: functions that declare a generative process, and the traces that record them. */
@NullMarked
package parallax.model;

import org.jspecify.annotations.NullMarked;
