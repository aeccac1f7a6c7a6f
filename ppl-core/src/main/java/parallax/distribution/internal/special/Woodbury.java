package parallax.distribution.internal.special;

import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.internal.transform.Speculation;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Conditions r = W z + e on r, for standard normal z and noise e with a block-diagonal covariance C. By Woodbury's identity
 * only the capacitance M = I + W' C^-1 W, the precision of z given r, is factorised.
 */
public final class Woodbury {
    /** As noise vanishes, a distance is the difference of two huge sums. An upward bias keeps rounding from creating a spurious mode. */
    private static final double RELATIVE_BIAS = 1e-14;

    /** Up to this trace of M, the plain formulas have a relative error under 1e-7. */
    private static final double MAX_PLAIN_TRACE = 1e7;

    /**
     * The cells that share one diagonal block of C.
     *
     * @param residual their part of r
     * @param loadings their rows of W
     * @param innerProduct a' C^-1 b over those cells
     */
    public record Block(Expr residual, Expr loadings, BinaryOperator<Expr> innerProduct) {}

    private final List<Block> blocks;
    private final Dim rank;
    private final Expr capacitance;

    /** The lower triangular L with L L' = M. */
    private final Expr factor;

    /** {@code rank} runs along the columns of W. */
    public Woodbury(List<Block> blocks, Dim rank) {
        this.blocks = List.copyOf(blocks);
        this.rank = rank;
        capacitance = computeGram(blocks, rank).plus(LinearAlgebra.identity(rank));
        factor = LinearAlgebra.cholesky(capacitance, rank);
    }

    /** a' C^-1 b over {@code cells}, for a diagonal C. */
    public static Expr computeInnerProduct(Expr a, Expr b, Expr precisions, Shape cells) {
        return a.equals(b) ? Dot.contract(a.square(), precisions, cells) : Dot.contract(a, b.times(precisions), cells);
    }

    /** r' (W W' + C)^-1 r. */
    public Expr computeDistance() {
        Expr total = sum(blocks, block -> block.innerProduct.apply(block.residual, block.residual));
        Expr explained = computeProjection().square().sum(rank).times(1 - RELATIVE_BIAS);
        return selectAccurate(PreconditionedWoodbury::distance, total.minus(explained));
    }

    /** log det(W W' + C) - log det C. */
    public Expr computeLogDeterminant() {
        return selectAccurate(PreconditionedWoodbury::logDeterminant, LinearAlgebra.logDeterminantOfGram(factor, rank));
    }

    /** Turns standard normal noise into a draw of z given r. Noise of 0 gives its mean. */
    public Expr drawLatents(Expr noise) {
        Expr whitened = selectAccurate(PreconditionedWoodbury::projection, computeProjection())
                .plus(noise);
        Expr inverse = selectAccurate(PreconditionedWoodbury::inverseFactor, invertFactor());
        return LinearAlgebra.multiply(LinearAlgebra.transpose(inverse, rank), whitened, rank);
    }

    private Expr selectAccurate(Function<PreconditionedWoodbury, Expr> term, Expr plain) {
        return Speculation.whereUnlikely(
                LinearAlgebra.diagonal(capacitance, rank).sum(rank).greaterThan(MAX_PLAIN_TRACE),
                () -> term.apply(PreconditionedWoodbury.of(blocks, capacitance, rank)),
                plain);
    }

    /** L^-1 W' C^-1 r. Inverting L pays only if many residuals share it. */
    private Expr computeProjection() {
        Expr projected = projectResiduals(blocks, rank);
        return factor.shape().containsAll(projected.shape())
                ? LinearAlgebra.solveLower(factor, projected, rank)
                : LinearAlgebra.multiply(invertFactor(), projected, rank);
    }

    private Expr invertFactor() {
        return LinearAlgebra.solveLower(factor, LinearAlgebra.identity(rank), rank);
    }

    /** W' C^-1 W. */
    static Expr computeGram(List<Block> blocks, Dim rank) {
        return sum(blocks, block -> block.innerProduct.apply(block.loadings.rename(rank, rank.twin()), block.loadings));
    }

    /** W' C^-1 r. */
    static Expr projectResiduals(List<Block> blocks, Dim rank) {
        return sum(blocks, block -> block.innerProduct.apply(block.residual, block.loadings))
                .expand(Shape.of(rank));
    }

    static Expr sum(List<Block> blocks, Function<Block, Expr> term) {
        return blocks.stream().map(term).reduce(Expr.of(0), Expr::plus);
    }
}
