/** Estimators that select features: penalised Eckart-Young losses, and alternating updates with deflation. */
@NullMarked
package parallax.cca.sparse;

import org.jspecify.annotations.NullMarked;
