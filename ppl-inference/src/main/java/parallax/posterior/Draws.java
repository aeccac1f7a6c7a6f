package parallax.posterior;

import java.util.Arrays;
import parallax.diagnostics.Convergence;
import parallax.numerics.internal.statistics.Statistics;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The draws of one quantity, chain after chain. */
public final class Draws {
    private final Shape shape;
    private final int chains;
    private final int count;
    private final double[][] byCell;

    Draws(Shape shape, int chains, int count, double[][] byCell) {
        this.shape = shape;
        this.chains = chains;
        this.count = count;
        this.byCell = byCell;
    }

    /** The dimensions of one draw. */
    public Shape shape() {
        return shape;
    }

    /** The number of chains. Independent draws count as one chain. */
    public int chains() {
        return chains;
    }

    /** The number of draws in all chains together. */
    public int count() {
        return count;
    }

    /** One draw. */
    public Tensor get(int draw) {
        return Tensor.generate(shape, cell -> byCell[cell][draw]);
    }

    /** Every draw of the cell at one index per dimension; with no index, of a scalar. */
    public double[] values(int... index) {
        return cell(shape.cellOf(index));
    }

    /** Every draw of the cell at a position in flat storage. */
    public double[] cell(int position) {
        return byCell[position].clone();
    }

    /** The mean of each cell. */
    public Tensor mean() {
        return Tensor.generate(shape, cell -> Statistics.mean(byCell[cell]));
    }

    /** The standard deviation of each cell. */
    public Tensor sd() {
        return Tensor.generate(shape, cell -> Math.sqrt(Statistics.variance(byCell[cell])));
    }

    /** A quantile of each cell. */
    public Tensor quantile(double probability) {
        return Tensor.generate(shape, cell -> Statistics.quantile(sorted(cell), probability));
    }

    /** The diagnostics of the cell at a position in flat storage. */
    public Convergence convergence(int position) {
        return Convergence.of(byCell[position], chains);
    }

    Summary.Row summarise(String name, int cell) {
        return Summary.Row.of(name + shape.labelOf(cell), byCell[cell], chains);
    }

    private double[] sorted(int cell) {
        double[] sorted = cell(cell);
        Arrays.sort(sorted);
        return sorted;
    }

    @Override
    public String toString() {
        return count + " draws with the mean " + mean();
    }
}
