package parallax.numerics.internal.statistics;

import java.util.function.IntToDoubleFunction;
import parallax.numerics.internal.Vectors;

/** The evidence that a factor loads on a table, given its scores. Pruning and the report of active factors both judge by it. */
public final class LoadingBayesFactor {
    private LoadingBayesFactor() {}

    /**
     * The log of how much likelier the table is with loadings, under the g-prior that suits them best, than with none.
     *
     * @param chiSquares each feature's squared least-squares loading over its sampling variance
     * @param degreesOfFreedom those of each feature's noise, which without the loading takes up its variance; infinite if it is held
     */
    public static double computeLog(double[] chiSquares, IntToDoubleFunction degreesOfFreedom) {
        double signalToNoise = Vectors.sum(chiSquares) / chiSquares.length - 1;
        if (!(signalToNoise > 0)) {
            return 0;
        }
        double shrinkage = signalToNoise / (1 + signalToNoise);
        double sum = -chiSquares.length * Math.log1p(signalToNoise);
        for (int i = 0; i < chiSquares.length; i++) {
            double count = Math.max(2, degreesOfFreedom.applyAsDouble(i));
            double explained = shrinkage * ((2 - shrinkage) * chiSquares[i] - 1);
            sum += Double.isInfinite(count) ? explained : count * Math.log(1 + explained / count);
        }
        return sum / 2;
    }
}
