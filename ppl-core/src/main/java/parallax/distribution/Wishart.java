package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.distribution.internal.support.Symmetry;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The Wishart distribution of positive definite matrices over a dimension and its twin, with mean df * scale. */
public final class Wishart implements Distribution {
    private final Expr df;
    private final Expr scale;
    private final Dim dim;

    private Wishart(Expr df, Expr scale, Dim dim) {
        this.df = Parameter.onePerEvent("df", df, Shape.of(dim, dim.twin()));
        this.scale = scale;
        this.dim = dim;
    }

    /** By degrees of freedom, which must exceed the size of {@code dim} less 1, and the scale matrix. */
    public static Wishart dfScale(Expr df, Expr scale, Dim dim) {
        return new Wishart(df, scale, dim);
    }

    /** By degrees of freedom, which must exceed the size of {@code dim} less 1, and the scale matrix. */
    public static Wishart dfScale(double df, Expr scale, Dim dim) {
        return dfScale(Expr.of(df), scale, dim);
    }

    /** The degrees of freedom. */
    public Expr df() {
        return df;
    }

    /** The scale matrix. */
    public Expr scale() {
        return scale;
    }

    /** The dimension of the rows. */
    public Dim dim() {
        return dim;
    }

    @Override
    public Support support() {
        return Support.positiveDefinite(dim);
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(
                new Parameter("df", df, Support.greaterThan(Expr.of(dim.size() - 1))),
                new Parameter("scale", scale, support(), Parameter.Role.SCALE, 1));
    }

    private Expr rowShapes() {
        return df.minus(Expr.index(dim)).times(0.5);
    }

    @Override
    public Expr logDensity(Expr x) {
        return SaddlePoint.whereHuge(df, () -> logDensityByBartlettFactor(x), exponentialFamilyLogDensity(x));
    }

    @Override
    public Expr exponentialFamilyLogDensity(Expr x) {
        Symmetry.requireIfKnown("scale", scale, dim);
        int n = dim.size();
        Expr root = LinearAlgebra.cholesky(x, dim);
        Expr scaleRoot = LinearAlgebra.cholesky(scale, dim);
        Expr factor = LinearAlgebra.solveLower(scaleRoot, root, dim);
        Expr trace = factor.square().sum(eventShape());
        Expr normaliser = LinearAlgebra.logDeterminantOfGram(scaleRoot, dim)
                .plus(n * LogProbabilities.LOG_TWO)
                .times(df.times(0.5))
                .plus(rowShapes().logGamma().sum(dim))
                .plus(n * (n - 1.0) / 4 * LogProbabilities.LOG_PI);
        Expr logPower = LinearAlgebra.logDeterminantOfGram(root, dim).times(df.minus(n + 1));
        return logPower.minus(trace).times(0.5).minus(normaliser);
    }

    /** The entries of the Bartlett factor are independent, so a huge df cancels only within each gamma density. */
    private Expr logDensityByBartlettFactor(Expr x) {
        Expr scaleRoot = LinearAlgebra.cholesky(scale, dim);
        Expr factor = LinearAlgebra.solveLower(scaleRoot, LinearAlgebra.cholesky(x, dim), dim);
        int n = dim.size();
        Expr diagonal = LinearAlgebra.diagonal(factor, dim);
        Expr logJacobian = diagonal.log()
                .times(Expr.index(dim).minus(n - 1))
                .sum(dim)
                .minus(LinearAlgebra.logDeterminantOfGram(scaleRoot, dim).times((n + 1) / 2.0));
        Expr belowDiagonal = Normal.standard()
                .logDensity(factor)
                .onlyWhere(Expr.index(dim.twin()).lessThan(Expr.index(dim)));
        return Gamma.shapeRate(rowShapes(), 0.5)
                .logDensity(diagonal.square())
                .sum(dim)
                .plus(belowDiagonal.sum(eventShape()))
                .plus(logJacobian);
    }

    @Override
    public Expr draw(Noise noise) {
        Expr white = drawBartlettFactor(noise, rowShapes(), dim);
        Expr root = LinearAlgebra.multiply(LinearAlgebra.cholesky(scale, dim), white, dim);
        return LinearAlgebra.gram(root, dim, dim.twin());
    }

    /** Standard normal numbers below a diagonal whose squares are chi-squared, with twice these degrees of freedom. */
    static Expr drawBartlettFactor(Noise noise, Expr halfDf, Dim dim) {
        Expr diagonal = noise.over(noise.shape().without(dim.twin()))
                .gamma(halfDf)
                .times(2)
                .sqrt();
        Expr below = noise.normal().onlyWhere(Expr.index(dim.twin()).lessThan(Expr.index(dim)));
        return below.plus(LinearAlgebra.diagonalMatrix(diagonal, dim));
    }
}
