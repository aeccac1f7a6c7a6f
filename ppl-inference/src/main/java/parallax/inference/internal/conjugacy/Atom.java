package parallax.inference.internal.conjugacy;

import parallax.graph.Expr;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Statistic;
import parallax.tensor.Dim;

/** What a {@link Monomial} multiplies. */
public sealed interface Atom {
    /**
     * Known numbers.
     *
     * @param selects whether each line along the last axis holds a single 1 among zeros
     */
    record Known(DenseArray array, boolean selects) implements Atom {}

    /** The Cholesky factor of an unknown matrix. {@link Expansion#sum} replaces each pair of them by the matrix. */
    record CholeskyFactor(Expr matrix, Dim dim) implements Atom {}

    /** A function of point estimates alone. {@link ParametricAtoms#merge} replaces those of a monomial by one node. */
    record Parametric(Expr function) implements Atom {}

    /** A statistic of the node with this number. */
    record Expected(int node, Statistic statistic) implements Atom {}
}
