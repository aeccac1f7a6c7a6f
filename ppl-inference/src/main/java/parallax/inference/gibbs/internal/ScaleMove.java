package parallax.inference.gibbs.internal;

import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.tensor.Shape;

/** Parameter expansion (Liu and Sabatti 2000): draws the scale of each factor, which moves from its loadings to its scores, given the priors. */
record ScaleMove(FactorStatistics statistics) implements Update {
    @Override
    public void apply(SweepState state) {
        FactorProduct product = statistics.product();
        Expr power = statistics.countCells(state, product.scores());
        for (Site.Latent loadings : product.listLoadings()) {
            power = power.minus(statistics.countCells(state, loadings));
        }
        Noise noise = Noise.of(product.scores().name() + " scale", Shape.of(product.factor()));
        Expr scale = noise.from(
                (random, parameters) -> drawScale(random, parameters[0], parameters[1], parameters[2]),
                power,
                statistics.sumSquares(state, List.of(product.scores())),
                statistics.sumSquares(state, product.listLoadings()));
        // A single factor has no rotation that would reverse it.
        boolean reverses = product.isLinear() && product.factor().size() == 1;
        statistics.rescale(state, reverses ? scale.times(noise.logistic().sign()) : scale);
    }

    /**
     * Draws c, where log c has the log density {@code power} log c - (a c^2 + b / c^2) / 2. That is concave, so its envelope is flat about the mode,
     * and follows a chord from the mode on either side.
     */
    static double drawScale(UniformRandomProvider random, double power, double a, double b) {
        double curvature = Math.sqrt(power * power + 4 * a * b);
        double square = power > 0 ? (power + curvature) / (2 * a) : 2 * b / (curvature - power);
        if (!(square > 0 && Double.isFinite(square * curvature))) {
            // Only an initial value of exactly 0 has no mode.
            return 1;
        }
        DoubleUnaryOperator logDensity = offset ->
                power * offset - (a * square * Math.expm1(2 * offset) + b / square * Math.expm1(-2 * offset)) / 2;
        double width = Math.min(2, 1 / Math.sqrt(curvature));
        double leftRate = -logDensity.applyAsDouble(-width);
        double rightRate = -logDensity.applyAsDouble(width);
        double leftMass = Math.exp(-leftRate) / leftRate;
        double rightMass = Math.exp(-rightRate) / rightRate;
        while (true) {
            double position = random.nextDouble(-1 - leftMass, 1 + rightMass);
            double logEnvelope = 0;
            if (Math.abs(position) > 1) {
                double rate = position < 0 ? leftRate : rightRate;
                logEnvelope = Math.log1p(-random.nextDouble()) - rate;
                position = Math.copySign(logEnvelope / rate, position);
            }
            if (Math.log(random.nextDouble()) + logEnvelope < logDensity.applyAsDouble(position * width)) {
                return Math.sqrt(square) * Math.exp(position * width);
            }
        }
    }

    @Override
    public String describe() {
        return "the scale of " + statistics.product();
    }
}
