package parallax.inference.internal.family;

import java.util.Map;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.LogSum;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;

/**
 * Jaakkola and Jordan's bound, -log(2 cosh(f / 2)) &ge; -log(2 cosh(t / 2)) - c (f^2 - t^2) / 2, with the curvature c =
 * tanh(t / 2) / 2t. It is a node like any other: its value is c, its best t^2 is the expectation of f^2, and the part
 * without f takes the place of its entropy.
 *
 * @param trials how many times each cell counts; 0 where it is missing
 */
public record LogisticBound(DenseArray trials) implements Family {
    private static final int CELLS_PER_TASK = 1 << 16;

    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE;
    }

    @Override
    public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
        DenseArray curvature = messages.to(Statistic.VALUE);
        double[] cells = curvature.cells;
        double[] counts = trials.broadcast(curvature.sizes).cells;
        double[] rest = new double[(cells.length + CELLS_PER_TASK - 1) / CELLS_PER_TASK];
        Parallel.forEach(
                rest.length,
                task -> rest[task] = fitCells(cells, counts, task * CELLS_PER_TASK, (int)
                        Math.min(cells.length, (task + 1L) * CELLS_PER_TASK)));
        return Expectations.auxiliary(Map.of(Statistic.VALUE, curvature), Vectors.sum(rest));
    }

    /** Replaces the messages in a range of cells by their curvatures, and returns their part of the bound without f. */
    private static double fitCells(double[] cells, double[] counts, int from, int to) {
        double rest = 0;
        LogSum logs = new LogSum();
        for (int cell = from; cell < to; cell++) {
            if (counts[cell] == 0) {
                cells[cell] = 0;
                continue;
            }
            double t = Math.sqrt(Math.max(0, -2 * cells[cell]));
            double odds = Math.exp(-t);
            double c = t < 1e-4 ? 0.25 - t * t / 48 : (1 - odds) / ((1 + odds) * 2 * t);
            cells[cell] = counts[cell] * c;
            rest += counts[cell] * (c * t * t / 2 - t / 2);
            if (counts[cell] == 1) {
                logs.add(1 + odds);
            } else {
                rest -= counts[cell] * Math.log(1 + odds);
            }
        }
        return rest - logs.get();
    }
}
