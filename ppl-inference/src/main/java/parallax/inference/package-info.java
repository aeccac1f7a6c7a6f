/** What all inference engines have in common. */
@NullMarked
package parallax.inference;

import org.jspecify.annotations.NullMarked;
