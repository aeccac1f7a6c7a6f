package parallax.cca.sparse.internal;

import java.util.Arrays;
import parallax.cca.classical.internal.solve.Design;
import parallax.numerics.internal.Vectors;

/** Linearised ADMM for the maximum of s'Xw - tau |w|<sub>1</sub> subject to |Xw| at most 1. Its state carries over. */
public final class LinearisedAdmm {
    private final Design design;
    private final double tau;
    private final double mu;
    private final double step;
    private double[] weights;
    private double[] score;
    private double[] bounded;
    private double[] dual;

    public LinearisedAdmm(Design design, double tau, double mu, double[] start) {
        this.design = design;
        this.tau = tau;
        this.mu = mu;
        step = 1 / (mu * design.squaredSpectralNorm());
        weights = start;
        score = design.times(start);
        bounded = score;
        dual = new double[score.length];
    }

    public double[] iterate(double[] s, int times) {
        for (int time = 0; time < times; time++) {
            double[] residual = new double[s.length];
            Arrays.setAll(residual, i -> s[i] - mu * (score[i] - bounded[i] + dual[i]));
            double[] moved = Vectors.scale(step, design.transposeTimes(residual));
            Vectors.addScaled(1, weights, moved);
            weights = Thresholds.soft(moved, step * tau);
            score = design.times(weights);
            Vectors.addScaled(1, score, dual);
            bounded = Vectors.scale(1 / Math.max(1, Vectors.norm(dual)), dual.clone());
            dual = Vectors.difference(dual, bounded);
        }
        return weights;
    }
}
