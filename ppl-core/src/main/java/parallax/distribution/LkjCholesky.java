package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.Factorials;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The Cholesky factor of a correlation matrix R whose density is proportional to det(R)^(eta - 1) (Lewandowski,
 * Kurowicka and Joe 2009). It spans a dimension and its twin.
 */
public final class LkjCholesky implements Distribution {
    private final Expr concentration;
    private final Dim dim;

    private LkjCholesky(Expr concentration, Dim dim) {
        this.concentration = Parameter.onePerEvent("concentration", concentration, Shape.of(dim, dim.twin()));
        this.dim = dim;
    }

    /** By eta: 1 is uniform over correlation matrices, and more favours weak correlations. */
    public static LkjCholesky concentration(Expr concentration, Dim dim) {
        return new LkjCholesky(concentration, dim);
    }

    /** By eta: 1 is uniform over correlation matrices, and more favours weak correlations. */
    public static LkjCholesky concentration(double concentration, Dim dim) {
        return concentration(Expr.of(concentration), dim);
    }

    @Override
    public Support support() {
        return Support.choleskyCorrelation(dim);
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("concentration", concentration));
    }

    /** Rows are independent, and the square of row i's diagonal entry is Beta(this, i / 2). */
    private Expr rowShapes() {
        return concentration.plus(Expr.of(dim.size() - 1).minus(Expr.index(dim)).times(0.5));
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr halfRow = Expr.index(dim).times(0.5);
        Expr normaliser = Factorials.logRising(rowShapes(), halfRow).minus(halfRow.times(LogProbabilities.LOG_PI));
        Expr diagonal = LinearAlgebra.diagonal(x, dim);
        // Under a huge concentration the diagonal rounds to 1, and only the rest of the row holds its digits.
        Expr restSquared =
                x.square().onlyWhere(LinearAlgebra.identity(dim).complement()).sum(dim.twin());
        Expr logDiagonal = SaddlePoint.whereHuge(
                concentration, () -> restSquared.negate().log1p().times(0.5), diagonal.log());
        return rowShapes().minus(1).times(2).times(logDiagonal).plus(normaliser).sum(dim);
    }

    @Override
    public Expr draw(Noise noise) {
        Expr rows = Wishart.drawBartlettFactor(noise, rowShapes(), dim);
        return rows.dividedBy(rows.square().sum(dim.twin()).sqrt());
    }
}
