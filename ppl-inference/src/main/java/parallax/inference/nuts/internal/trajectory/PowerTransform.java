package parallax.inference.nuts.internal.trajectory;

/**
 * Yeo and Johnson's (2000) transform of one coordinate, which makes a skewed distribution more nearly normal. It maps the line onto itself,
 * with a slope of 1 at {@code centre}. A point y of the sampler is the point {@code toOriginal(y)} of the density.
 *
 * @param skew between -1 and 1. At a distance of y scales, the original coordinate grows as y^(1 + skew) to the right, and as y^(1 - skew) to the left
 */
public record PowerTransform(int coordinate, double centre, double scale, double skew) {
    /** The arithmetic that this adds to a gradient. */
    public static final double COST = 200;

    public double toOriginal(double y) {
        double exponent = getExponent(y);
        return centre + Math.copySign(scale * (Math.exp(exponent * getLogDistance(y)) - 1) / exponent, y - centre);
    }

    public double fromOriginal(double x) {
        double exponent = getExponent(x);
        double logDistance = Math.log(1 + exponent * Math.abs(x - centre) / scale) / exponent;
        return centre + Math.copySign(scale * (Math.exp(logDistance) - 1), x - centre);
    }

    double computeLogJacobian(double y) {
        return (getExponent(y) - 1) * getLogDistance(y);
    }

    /** The derivative at y of the transformed log density, given that of the original one at {@code toOriginal(y)}. */
    public double transformGradient(double y, double gradient) {
        return gradient * Math.exp(computeLogJacobian(y)) + skew / (scale + Math.abs(y - centre));
    }

    private double getExponent(double value) {
        return value < centre ? 1 - skew : 1 + skew;
    }

    /** {@code Math.log1p} is several times slower, and only the absolute error matters. */
    private double getLogDistance(double y) {
        return Math.log(1 + Math.abs(y - centre) / scale);
    }
}
