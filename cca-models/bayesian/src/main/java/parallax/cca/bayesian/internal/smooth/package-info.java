/** The basis functions of factors that are smooth in time or space, and the tables that describe those factors. */
@NullMarked
package parallax.cca.bayesian.internal.smooth;

import org.jspecify.annotations.NullMarked;
