package parallax.inference.internal.initialization;

import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.NormalizedGaussianSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.density.LogDensity;
import parallax.density.internal.Curvature;
import parallax.density.internal.RidgeSearch;
import parallax.distribution.Normal;
import parallax.numerics.internal.Vectors;

/**
 * A mode's mass, by importance sampling from a normal about it.
 *
 * @param isReliable whether the importance weights were even enough for the normal to describe the mode
 */
record MassEstimate(ModeApproximation normal, boolean isReliable) implements RidgeSearch.Candidate {
    private static final int DRAW_COUNT = 40;
    private static final double MIN_RELATIVE_ESS = 0.3;
    private static final int MAX_HESSIAN_DIMENSION = 200;

    private static final double[] RIDGES = {0, 0.03, 1};

    /** No mass, for a mode at or about which the density is not finite. */
    static MassEstimate createEmpty(double[] point, double[] scales) {
        return new MassEstimate(new ModeApproximation(point, scales, null, Double.NEGATIVE_INFINITY), false);
    }

    /** Uses the first normal that is reliable, or else the one that finds the most mass, since a poor proposal underestimates it. */
    static MassEstimate of(LogDensity density, double[] point, double[] scales, UniformRandomProvider random) {
        MassEstimate independent = sample(density, new ModeApproximation(point, scales, null, 0), random);
        if (point.length > MAX_HESSIAN_DIMENSION) {
            return independent;
        }
        DMatrixRMaj precision = Curvature.computePrecision(density, point, scales);
        return RidgeSearch.select(independent, RIDGES, ridge -> {
            DMatrixRMaj root = precision.createLike();
            return RidgeSearch.factorize(precision, ridge, root)
                    ? Optional.of(sample(density, new ModeApproximation(point, scales, root, 0), random))
                    : Optional.empty();
        });
    }

    @Override
    public double logMassBound() {
        return normal.logMass();
    }

    /** The log mass, plus how far it may be underestimated. */
    double computeUpperBound() {
        return normal.logMass() + (isReliable ? 0 : 3 * Math.sqrt(normal.mean().length));
    }

    private static MassEstimate sample(LogDensity density, ModeApproximation normal, UniformRandomProvider random) {
        NormalizedGaussianSampler gaussian = ZigguratSampler.NormalizedGaussian.of(random);
        double[] standard = new double[density.dimension()];
        double[] logWeights = new double[DRAW_COUNT];
        for (int draw = 0; draw < DRAW_COUNT; draw++) {
            Progress.stopIfInterrupted();
            Arrays.setAll(standard, i -> gaussian.sample());
            double logDensity = StartSampler.evaluateIfFinite(density, normal.toPoint(standard));
            logWeights[draw] = Double.isFinite(logDensity)
                    ? logDensity + Vectors.dot(standard, standard) / 2
                    : Double.NEGATIVE_INFINITY;
        }
        double logMass = Vectors.logMeanExp(logWeights)
                + normal.computeLogDeterminant()
                + standard.length * Normal.LOG_TWO_PI / 2;
        if (!Double.isFinite(logMass)) {
            return createEmpty(normal.mean(), normal.scales());
        }
        double[] weights = logWeights.clone();
        Vectors.softmaxInPlace(weights);
        double effectiveSampleSize = 1 / Vectors.dot(weights, weights);
        return new MassEstimate(normal.withLogMass(logMass), effectiveSampleSize > MIN_RELATIVE_ESS * DRAW_COUNT);
    }
}
