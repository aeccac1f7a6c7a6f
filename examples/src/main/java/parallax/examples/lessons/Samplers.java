package parallax.examples.lessons;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.diagnostics.Convergence;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.report.Chart;

/** Lesson 4: {@link Metropolis}, then {@link Hamiltonian} Monte Carlo, and why NUTS wins. */
public final class Samplers {
    /** A ridge ten times as long as it is wide. */
    static final Target RIDGE = Target.of(Model.of(m -> {
        Expr x = m.sample("x", Normal.standard());
        m.sample("y", Normal.meanSd(x, 0.2));
    }));

    static final int DRAWS = 10_000;

    /** The ridge's density, which notes every point that a sampler asks about. */
    record Watched(LogDensity density, List<double[]> visits) implements LogDensity {
        Watched() {
            this(RIDGE.newDensity(), new ArrayList<>());
        }

        @Override
        public int dimension() {
            return density.dimension();
        }

        @Override
        public double evaluate(double[] point, double[] gradient) {
            visits.add(point.clone());
            return density.evaluate(point, gradient);
        }
    }

    private Samplers() {}

    /** Effective draws for 1000 evaluations, in the bulk or the tails, whichever has fewer. */
    static double efficiency(Function<LogDensity, double[]> sampler) {
        Watched ridge = new Watched();
        Convergence chain = Convergence.of(sampler.apply(ridge), 1);
        return 1000 * Math.min(chain.bulkEss(), chain.tailEss()) / ridge.visits.size();
    }

    static double metropolis() {
        return efficiency(ridge -> column(Metropolis.sample(ridge, 1, 10 * DRAWS, new Random(1)), 0));
    }

    static double hamiltonian(double steps) {
        return efficiency(ridge -> column(Hamiltonian.sample(ridge, 0.15, (int) steps, DRAWS, new Random(1)), 0));
    }

    static double nuts() {
        return efficiency(ridge -> Nuts.defaults()
                .chains(1)
                .draws(DRAWS)
                .fit("point", () -> ridge)
                .draws("point")
                .values(0));
    }

    static double[] column(double[][] points, int coordinate) {
        return Arrays.stream(points).mapToDouble(point -> point[coordinate]).toArray();
    }

    private static Chart onRidge(String title, double[][] path) {
        double[] angles = Plots.grid(0, 2 * Math.PI, 100);
        return Chart.titled(title)
                .axes("x", "y")
                .line(
                        "95% of the mass",
                        Plots.map(angles, angle -> 2.45 * Math.cos(angle)),
                        Plots.map(angles, angle -> 2.45 * (Math.cos(angle) + 0.2 * Math.sin(angle))))
                .trajectory("path", column(path, 0), column(path, 1));
    }

    public static void main(String[] args) throws IOException {
        double[] lengths = {1, 2, 4, 8, 12, 16, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70};
        double[] byLength = Plots.map(lengths, Samplers::hamiltonian);
        DoubleSummaryStatistics range = Arrays.stream(byLength).summaryStatistics();
        double metropolis = metropolis();
        double nuts = nuts();
        System.out.printf(
                "Effective draws for 1000 evaluations%n  Metropolis %.0f%n  HMC        %.2f to %.0f%n  NUTS       %.0f%n",
                metropolis, range.getMin(), range.getMax(), nuts);

        Watched slide = new Watched();
        Hamiltonian.sample(slide, 0.1, 40, 1, new Random(103));
        Plots.show(
                "Samplers",
                onRidge("Metropolis: 40 small steps", Metropolis.sample(new Watched(), 0.2, 40, new Random(103))),
                onRidge("HMC: 40 steps of one trajectory", slide.visits.toArray(double[][]::new)),
                Chart.titled("What the length is worth")
                        .axes("steps in a trajectory", "effective draws for 1000 evaluations")
                        .logY()
                        .line("HMC", lengths, byLength)
                        .markY("Metropolis", metropolis)
                        .markY("NUTS", nuts));
    }
}
