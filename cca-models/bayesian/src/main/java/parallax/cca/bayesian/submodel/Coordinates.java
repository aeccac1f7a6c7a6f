package parallax.cca.bayesian.submodel;

import parallax.graph.Expr;
import parallax.tensor.Dim;

/**
 * The samples' time or position, with a basis of cosines and sines along it.
 *
 * @param values over rows and {@link #coordinate}, in their own units
 * @param basis over rows and {@link #function}, centred within each sample group
 * @param frequencies over functions and coordinates, in radians per range of the training samples
 * @param isGroupSpecific 1 for each function that is zero outside one sample group, and 0 for each that all share
 */
public record Coordinates(Expr values, Expr basis, Expr frequencies, Expr isGroupSpecific) {
    /** Returns the dimension of the coordinates. */
    public Dim coordinate() {
        return values.shape().get(1);
    }

    /** Returns the dimension of the basis functions. */
    public Dim function() {
        return basis.shape().get(1);
    }
}
