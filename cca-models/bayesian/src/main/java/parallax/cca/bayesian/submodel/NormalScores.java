package parallax.cca.bayesian.submodel;

import parallax.BadInputException;
import parallax.distribution.Gamma;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The parts of {@link ScorePrior#NORMAL} and {@link ScorePrior#NON_NEGATIVE}: a precision for each sample group, as in MOFA+, and a smooth mean, as in MEFISTO. */
final class NormalScores {
    private static final Gamma VAGUE = Gamma.shapeRate(1e-3, 1e-3);

    /** The prior of the shape that pools a factor's precisions. Under 1, they differ by orders of magnitude between the groups. */
    private static final Gamma POOLING = Gamma.shapeRate(0.5, 0.005);

    /** The order of the Matérn kernel, whose curves have two derivatives. */
    private static final double ORDER = 2.5;

    /** In ranges of a coordinate. A longer one gives the same curves. */
    private static final double MAX_LENGTH_SCALE = 2;

    private NormalScores() {}

    static Expr sample(ModelBuilder m, ModelView view, Dim factor) {
        Normal prior = view.findCoordinates()
                .map(coordinates ->
                        Normal.meanPrecision(sampleCurves(m, coordinates, factor), samplePrecision(m, view, factor)))
                .orElseGet(() -> view.groups().isScalar()
                        ? Normal.standard()
                        : Normal.meanPrecision(0, samplePrecision(m, view, factor)));
        return m.sample("z", prior, view.row(), factor);
    }

    static Expr sampleHalf(ModelBuilder m, ModelView view, Dim factor) {
        if (view.findCoordinates().isPresent()) {
            throw new BadInputException(
                    "Factors cannot be both non-negative and smooth. Unset `nonNegative`, or give no `coordinates`.");
        }
        Expr scale = view.groups().isScalar()
                ? Expr.of(1)
                : samplePrecision(m, view, factor).pow(-0.5);
        return m.sample("z", HalfNormal.scale(scale), view.row(), factor);
    }

    /** Declares each factor's precision in each group, and returns that of each row. */
    static Expr samplePrecision(ModelBuilder m, ModelView view, Dim factor) {
        if (view.groups().isScalar()) {
            return m.sample("score_precision", VAGUE, factor);
        }
        Expr shape = m.sample("score_pooling", POOLING, factor);
        Gamma pooled = Gamma.shapeRate(shape, shape.times(m.sample("score_variance", VAGUE, factor)));
        return view.selectGroup(
                m.sample("score_precision", pooled, view.groups().get(0), factor));
    }

    /** Declares a Gaussian process for each factor, and with groups one more for each group's deviation. Returns their sum in each row. */
    static Expr sampleCurves(ModelBuilder m, Coordinates coordinates, Dim factor) {
        Dim coordinate = coordinates.coordinate();
        Dim function = coordinates.function();
        Expr resolution = coordinates.frequencies().abs().max(function).pow(-1);
        // A short initial length scale leaves variance at every frequency, which EM could not restore.
        Expr lengthScale = m.param(
                "relative_length_scale",
                Support.interval(resolution.times(0.5), Expr.of(MAX_LENGTH_SCALE)),
                resolution.times(5).value().arranged(Shape.of(coordinate, factor)));
        Expr density = coordinates
                .frequencies()
                .times(lengthScale)
                .square()
                .sum(coordinate)
                .dividedBy(2 * ORDER)
                .plus(1)
                .log()
                .times(-ORDER - coordinate.size() / 2.0)
                .exp();
        Expr isShared = coordinates.isGroupSpecific().complement();
        Expr variance = m.param("curve_variance", Support.positive(), 1, factor);
        if (!isShared.isAll(1)) {
            variance = Expr.where(isShared, variance, m.param("deviation_variance", Support.positive(), 0.5, factor));
        }
        Normal prior = Normal.meanVariance(0, variance.times(density).dividedBy(density.dot(isShared, function)));
        return coordinates.basis().dot(m.sample("curve_coefficients", prior, function, factor), function);
    }
}
