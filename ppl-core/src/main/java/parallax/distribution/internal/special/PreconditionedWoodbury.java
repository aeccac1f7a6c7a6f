package parallax.distribution.internal.special;

import java.util.List;
import parallax.distribution.internal.special.Woodbury.Block;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;

/**
 * The terms of a Gaussian density with covariance W W' + C, where W W' is many orders of magnitude larger than C.
 *
 * <p>Woodbury's identity then fails twice. Its distance is the difference of two huge sums, so here it is the minimum
 * over z of |r - W z|^2 + |z|^2, a sum of squares. And if W lacks full column rank, M = I + W' C^-1 W loses its I to
 * rounding, so here M is formed in a basis in which it is well conditioned, as in shifted Cholesky QR.
 *
 * @param distance r' (W W' + C)^-1 r
 * @param logDeterminant log det M
 * @param inverseFactor L^-1, for the lower triangular L with L L' = M
 * @param projection L^-1 W' C^-1 r
 */
record PreconditionedWoodbury(Expr distance, Expr logDeterminant, Expr inverseFactor, Expr projection) {
    /** Added to the diagonal of M in proportion, this exceeds its rounding, so that the first factorisation succeeds. */
    private static final double RELATIVE_SHIFT = 1e-11;

    /** The terms for these blocks, given M as plain arithmetic computes it. */
    static PreconditionedWoodbury of(List<Block> blocks, Expr capacitance, Dim rank) {
        Expr identity = LinearAlgebra.identity(rank);
        // The results are the same for any triangular preconditioner, so it needs no gradient.
        Expr shifted = Functions.STOP_GRADIENT.apply(
                capacitance.times(identity.times(RELATIVE_SHIFT).plus(1)));
        Expr firstFactor = LinearAlgebra.cholesky(shifted, rank);
        Expr preconditioner = Functions.STOP_GRADIENT.apply(LinearAlgebra.solveLower(firstFactor, identity, rank));
        List<Block> scaled = blocks.stream()
                .map(block -> new Block(
                        block.residual(),
                        LinearAlgebra.multiply(preconditioner, block.loadings(), rank),
                        block.innerProduct()))
                .toList();
        Expr secondFactor = LinearAlgebra.cholesky(
                Woodbury.computeGram(scaled, rank).plus(LinearAlgebra.gram(preconditioner, rank, rank.twin())), rank);
        Expr secondInverse = LinearAlgebra.solveLower(secondFactor, identity, rank);
        Expr projection = LinearAlgebra.multiply(secondInverse, Woodbury.projectResiduals(scaled, rank), rank);

        // The minimiser keeps its gradient, which cancels the first-order effect of rounding in r - W z.
        Expr minimiser = LinearAlgebra.multiply(LinearAlgebra.transpose(secondInverse, rank), projection, rank);
        Expr latents = LinearAlgebra.multiply(LinearAlgebra.transpose(preconditioner, rank), minimiser, rank);
        Expr residualSumOfSquares = Woodbury.sum(scaled, block -> {
            Expr error = block.residual().minus(block.loadings().dot(minimiser, rank));
            return block.innerProduct().apply(error, error);
        });
        return new PreconditionedWoodbury(
                residualSumOfSquares.plus(latents.square().sum(rank)),
                LinearAlgebra.logDeterminantOfGram(secondFactor, rank)
                        .minus(LinearAlgebra.logDeterminantOfGram(preconditioner, rank)),
                LinearAlgebra.multiply(secondInverse, preconditioner, rank),
                projection);
    }
}
