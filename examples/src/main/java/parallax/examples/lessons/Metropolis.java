package parallax.examples.lessons;

import java.util.Arrays;
import java.util.Random;
import parallax.density.LogDensity;

/** Random-walk Metropolis: try a blind step, and keep it with the probability p(there) / p(here). */
final class Metropolis {
    private Metropolis() {}

    static double[][] sample(LogDensity density, double stepSize, int count, Random random) {
        double[][] draws = new double[count][];
        double[] unusedGradient = new double[density.dimension()];
        double[] here = new double[density.dimension()];
        double logHere = density.evaluate(here, unusedGradient);
        for (int draw = 0; draw < count; draw++) {
            double[] there = Arrays.stream(here)
                    .map(x -> x + stepSize * random.nextGaussian())
                    .toArray();
            double logThere = density.evaluate(there, unusedGradient);
            if (Math.log(random.nextDouble()) < logThere - logHere) {
                here = there;
                logHere = logThere;
            }
            draws[draw] = here;
        }
        return draws;
    }
}
