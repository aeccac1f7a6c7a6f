package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The Dirichlet distribution of probabilities along a dimension, with density proportional to prod x^(alpha - 1). */
public final class Dirichlet implements Distribution {
    private final Expr concentration;
    private final Dim dim;

    private Dirichlet(Expr concentration, Dim dim) {
        this.concentration = concentration;
        this.dim = dim;
    }

    /** By the concentration alpha: one for each position of {@code dim}, or one for all. */
    public static Dirichlet concentration(Expr concentration, Dim dim) {
        return new Dirichlet(concentration.expand(Shape.of(dim)), dim);
    }

    /** By the concentration alpha: one for each position of {@code dim}, or one for all. */
    public static Dirichlet concentration(double concentration, Dim dim) {
        return concentration(Expr.of(concentration), dim);
    }

    /** The concentration, which spans {@link #dim()}. */
    public Expr concentration() {
        return concentration;
    }

    /** The dimension along which a value sums to 1. */
    public Dim dim() {
        return dim;
    }

    @Override
    public Support support() {
        return Support.simplex(dim);
    }

    @Override
    public List<Parameter> parameters() {
        return List.of(Parameter.positive("concentration", concentration));
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr total = concentration.sum(dim);
        return SaddlePoint.whereHuge(total, () -> logDensityByGammas(x, total), exponentialFamilyLogDensity(x));
    }

    @Override
    public Expr exponentialFamilyLogDensity(Expr x) {
        Expr powers = concentration.minus(1);
        Expr terms = powers.isConstant()
                ? LogProbabilities.multiplyByCount(powers, x.log())
                : Functions.ABSORBING_MULTIPLY.apply(powers, x.log());
        Expr logBeta =
                concentration.logGamma().sum(dim).minus(concentration.sum(dim).logGamma());
        return terms.sum(dim).minus(logBeta);
    }

    /** The density of independent gamma variables, given that their sum is 1. */
    private Expr logDensityByGammas(Expr x, Expr total) {
        // At 0 only a concentration of 1 has a finite density, which is the rate.
        Expr atZero = LogProbabilities.multiplyByCount(concentration.minus(1), x.log())
                .plus(total.log());
        return Expr.where(x, Gamma.shapeRate(concentration, total).logDensity(x), atZero)
                .sum(dim)
                .minus(Gamma.shapeRate(total, total).logDensity(Expr.of(1)));
    }

    @Override
    public Expr draw(Noise noise) {
        // Small concentrations underflow to zero, where the density is infinite.
        return noise.logGamma(concentration).softmax(dim).max(Double.MIN_NORMAL);
    }
}
