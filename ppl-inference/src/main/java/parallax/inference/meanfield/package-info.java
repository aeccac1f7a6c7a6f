/**
 * Closed-form variational inference, derived from a model's trace.
 *
 * <p>In a conjugate model the log joint density is a sum of products of known numbers and sufficient statistics of the
 * latent sites. {@code LogJoint} finds that sum. Under a factorised approximation its expectation is the same sum over
 * expected statistics, and leaving one statistic out of each product gives that site's natural parameters. So one
 * operation, {@code Contraction}, yields both the ELBO and every update.
 */
@NullMarked
package parallax.inference.meanfield;

import org.jspecify.annotations.NullMarked;
