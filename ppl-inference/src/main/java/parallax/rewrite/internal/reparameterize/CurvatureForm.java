package parallax.rewrite.internal.reparameterize;

/**
 * The part of the likelihood's curvature that is added to a Gaussian latent's prior precision, to standardise it. Checkpoints store the
 * name, so that never changes.
 */
public enum CurvatureForm {
    /** The prior alone, which is the non-centred parameterisation. */
    NONE,
    /** Each cell's own curvature. */
    DIAGONAL,
    /** The curvature between cells too, for the sites where a joint factorisation is affordable, and the diagonal for the others. */
    BLOCK
}
