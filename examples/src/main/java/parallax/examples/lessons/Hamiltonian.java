package parallax.examples.lessons;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import parallax.density.LogDensity;

/** Hamiltonian Monte Carlo: flick a puck at random, and let it slide on the surface -log p. */
final class Hamiltonian {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Puck(double[] position, double[] momentum, double[] gradient, double logDensity) {
        double energy() {
            return Arrays.stream(momentum).map(p -> p * p / 2).sum() - logDensity;
        }
    }

    private Hamiltonian() {}

    static double[][] sample(LogDensity density, double stepSize, int steps, int count, Random random) {
        double[][] draws = new double[count][];
        double[] origin = new double[density.dimension()];
        double[] gradient = new double[origin.length];
        Puck here = new Puck(origin, origin, gradient, density.evaluate(origin, gradient));
        for (int draw = 0; draw < count; draw++) {
            double[] flick = DoubleStream.generate(random::nextGaussian)
                    .limit(origin.length)
                    .toArray();
            Puck start = new Puck(here.position, flick, here.gradient, here.logDensity);
            Puck end = start;
            for (int step = 0; step < steps; step++) {
                end = leapfrog(density, end, stepSize);
            }
            // Exact motion would keep the energy. This test corrects for what the finite steps gained or lost.
            here = Math.log(random.nextDouble()) < start.energy() - end.energy() ? end : start;
            draws[draw] = here.position;
        }
        return draws;
    }

    /** Half a push from the slope, a whole move, and half a push from the slope there. */
    private static Puck leapfrog(LogDensity density, Puck from, double stepSize) {
        double[] momentum = plus(from.momentum, stepSize / 2, from.gradient);
        double[] position = plus(from.position, stepSize, momentum);
        double[] gradient = new double[position.length];
        double logDensity = density.evaluate(position, gradient);
        return new Puck(position, plus(momentum, stepSize / 2, gradient), gradient, logDensity);
    }

    private static double[] plus(double[] x, double scale, double[] y) {
        return IntStream.range(0, x.length)
                .mapToDouble(i -> x[i] + scale * y[i])
                .toArray();
    }
}
