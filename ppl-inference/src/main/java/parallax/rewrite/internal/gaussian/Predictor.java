package parallax.rewrite.internal.gaussian;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Shape;

/**
 * An affine value that feeds a nonlinear operation of a likelihood, which is approximated by a parabola in it.
 *
 * @param placeholder stands for the value in {@code gradient}
 * @param gradient that of the log likelihood
 * @param tied the dimension along which the likelihood ties the cells together, as a softmax does, or else none
 */
record Predictor(Expr value, Expr placeholder, Expr gradient, Shape tied) {
    private static final double RELATIVE_STEP = 1e-4;
    private static final int MAX_TIED_CELLS = 20;

    /** The log likelihood {@code derivative * x - x * curvature * x / 2}. The curvature is a matrix along the tied dimension. */
    record Parabola(Expr derivative, Expr curvature) {}

    static Predictor of(Expr value, Expr placeholder, Expr gradient) throws RewriteNotApplicableException {
        Shape tied = Graphs.findTiedDims(List.of(gradient), placeholder);
        if (tied.rank() > 1 || tied.cells() > MAX_TIED_CELLS) {
            throw new RewriteNotApplicableException("its likelihood ties the cells of " + tied + " together");
        }
        return new Predictor(value, placeholder, gradient, tied);
    }

    Shape getCurvatureShape() {
        return value.shape().with(getColumns());
    }

    /** The second axis of the curvature. */
    private Shape getColumns() {
        return tied.isScalar() ? tied : Shape.of(Indexing.spare(tied.get(0), value.shape()));
    }

    private Expr transpose(Expr cells) {
        return tied.isScalar()
                ? cells
                : cells.expand(tied).rename(tied.get(0), getColumns().get(0));
    }

    /** The curvature times a value for each cell. */
    Expr multiply(Expr curvature, Expr cells) {
        return Dot.contract(curvature, transpose(Coefficient.replaceNaN(cells)), getColumns());
    }

    /** A parabola with the pattern of any other. */
    Parabola createPattern() {
        return new Parabola(
                Expr.of(1), Expr.of(Graphs.variables(List.of(gradient)).contains(placeholder) ? 1 : 0));
    }

    Stream<Product> toProducts(Parabola parabola) {
        Product linear = Product.ofLinear(value, parabola.derivative());
        return parabola.curvature().isAll(0)
                ? Stream.of(linear)
                : Stream.of(
                        linear,
                        new Product(
                                value, transpose(value), parabola.curvature().times(-0.5), getCurvatureShape()));
    }

    /**
     * The parabola, in the deviation from the point, with the likelihood's mean gradient and curvature under a normal of this sd, by
     * two-point Gauss-Hermite quadrature. Tied cells keep the tangent, since only that is sure to be positive semi-definite.
     */
    Parabola fitSecant(SiteEstimate point, Expr sd) {
        Expr centre = point.evaluate(placeholder);
        Expr step = tied.isScalar() ? getSmallStep(centre).max(sd) : getSmallStep(centre);
        Expr derivative = Expr.of(0);
        Expr curvature = Expr.of(0);
        for (int cell = 0; cell < tied.size(); cell++) {
            Expr shift = step.onlyWhere(Indexing.flatIndex(0, tied).equalTo(cell));
            Expr above = point.with(Map.of(placeholder, centre.plus(shift))).evaluate(gradient);
            Expr below = point.with(Map.of(placeholder, centre.minus(shift))).evaluate(gradient);
            Expr column = below.minus(above).dividedBy(shift.sum(tied).times(2));
            derivative = derivative.plus(above.plus(below).dividedBy(2.0 * tied.size()));
            curvature = curvature.plus(
                    column.onlyWhere(Indexing.flatIndex(0, getColumns()).equalTo(cell)));
        }
        return new Parabola(derivative, curvature);
    }

    /** Whether no cell of a parabola from {@link #fitSecant} has a negative curvature, beyond the rounding of its differences. */
    boolean isConcave(SiteEstimate point, Parabola secant) {
        Expr own = secant.curvature()
                .onlyWhere(Indexing.flatIndex(0, tied).equalTo(Indexing.flatIndex(0, getColumns())))
                .sum(getColumns());
        Expr roundingError =
                secant.derivative().abs().plus(1).times(1e-8).dividedBy(getSmallStep(point.evaluate(placeholder)));
        return own.plus(roundingError).value().find(cell -> !(cell >= 0)) < 0;
    }

    private static Expr getSmallStep(Expr centre) {
        return Coefficient.replaceNaN(centre).abs().plus(1).times(RELATIVE_STEP);
    }
}
