package parallax.inference.gibbs;

import org.apache.commons.rng.UniformRandomProvider;
import parallax.compiler.Program;
import parallax.density.LogDensity;
import parallax.inference.nuts.internal.adaptation.Warmup;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.PhasePoint;
import parallax.inference.nuts.internal.trajectory.Sampler;
import parallax.posterior.ChainRun;

/** One chain's NUTS transitions of the non-conjugate sites, given the statistics of its latest sweep. */
final class NutsBlock {
    /** Keeps trajectories from resonating with the conditional's own period. */
    private static final double JITTER = 0.1;

    /** The tuning, where {@code warmup} is the number of transitions that adapt. */
    record Options(int warmup, int maxDepth, double targetAcceptance) {}

    private final Options options;
    private final Program.Runner sweep;
    private final int statisticsStart;
    private final double[] statistics;
    private final ConditionalDensity density;
    private final Sampler sampler;
    private final Warmup warmup;

    private record ConditionalDensity(Program.Runner runner, int dimension, double cost) implements LogDensity {
        @Override
        public double evaluate(double[] x, double[] gradient) {
            runner.setInputs(0, dimension, x, 0);
            runner.run();
            runner.copyOutputs(0, dimension, gradient, 0);
            return runner.output(dimension);
        }
    }

    /** The outputs of {@code sweep} have the block's coordinates first, and its statistics from {@code statisticsStart} on */
    NutsBlock(
            Program program, Program.Runner sweep, int statisticsStart, Options options, UniformRandomProvider random) {
        this.options = options;
        this.sweep = sweep;
        this.statisticsStart = statisticsStart;
        density = new ConditionalDensity(program.newRunner(), program.outputSize() - 1, program.cost());
        statistics = new double[program.inputSize() - density.dimension];
        double[] start = new double[density.dimension];
        readSweep(start);
        sampler = new Sampler(density, start);
        warmup = new Warmup(sampler, density.cost, options.warmup, options.targetAcceptance, random);
    }

    private void readSweep(double[] position) {
        sweep.copyOutputs(0, position.length, position, 0);
        sweep.copyOutputs(statisticsStart, statistics.length, statistics, 0);
        density.runner.setInputs(position.length, statistics.length, statistics, 0);
    }

    /** Makes one transition, and writes the new coordinates to the start of {@code state}. */
    ChainRun.Transition move(double[] state, long iteration, UniformRandomProvider random) {
        PhasePoint point = sampler.getCurrentPoint();
        readSweep(point.position);
        point.logDensity = density.evaluate(point.position, point.gradient);
        sampler.setMetric(sampler.getMetric());
        ChainRun.Transition transition = iteration < options.warmup
                ? warmup.iterate((int) iteration, options.maxDepth, random)
                : sampler.runTransition(
                        getStepSize() * random.nextDouble(1 - JITTER, 1 + JITTER), options.maxDepth, random);
        System.arraycopy(sampler.getCurrentPoint().position, 0, state, 0, density.dimension);
        return transition;
    }

    double getStepSize() {
        return warmup.getAveragedStepSize();
    }

    Metric getMetric() {
        return sampler.getMetric();
    }
}
