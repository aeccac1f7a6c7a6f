/** Fills a view's missing cells from that view alone, for the methods that need complete rows. */
@NullMarked
package parallax.cca.internal.imputation;

import org.jspecify.annotations.NullMarked;
