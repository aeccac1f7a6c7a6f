package parallax.distribution.internal.special;

import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.graph.Draw;

/** The samplers from which every built-in distribution builds its draws. Saved files hold their names. */
public enum StandardSampler implements Draw.Sampler {
    NORMAL,
    UNIFORM,
    GAMMA,
    POISSON,
    BINOMIAL;

    @Override
    public double draw(UniformRandomProvider random, double[] parameters) {
        return switch (this) {
            case NORMAL -> ZigguratSampler.NormalizedGaussian.of(random).sample();
            case UNIFORM -> drawUniform(random);
            // Small shapes underflow to zero, which is outside the support.
            case GAMMA -> Math.max(CountSamplers.gamma(random, parameters[0]), Double.MIN_NORMAL);
            case POISSON -> CountSamplers.poisson(random, parameters[0]);
            case BINOMIAL -> CountSamplers.binomial(random, parameters[0], parameters[1]);
        };
    }

    /** The JIT inlines the generator only into a loop that serves one sampler. */
    @Override
    public void fill(UniformRandomProvider random, double[][] args, double[] result) {
        switch (this) {
            case NORMAL -> fillNormal(random, result);
            case UNIFORM -> fillUniform(random, result);
            default -> Draw.Sampler.super.fill(random, args, result);
        }
    }

    private static void fillNormal(UniformRandomProvider random, double[] result) {
        ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
        for (int cell = 0; cell < result.length; cell++) {
            result[cell] = normal.sample();
        }
    }

    private static void fillUniform(UniformRandomProvider random, double[] result) {
        for (int cell = 0; cell < result.length; cell++) {
            result[cell] = drawUniform(random);
        }
    }

    private static double drawUniform(UniformRandomProvider random) {
        return ((random.nextLong() >>> 12) + 0.5) * 0x1p-52;
    }
}
