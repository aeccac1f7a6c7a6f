/** Hamiltonian trajectories: the integrator, the metric and the NUTS transition. */
@NullMarked
package parallax.inference.nuts.internal.trajectory;

import org.jspecify.annotations.NullMarked;
