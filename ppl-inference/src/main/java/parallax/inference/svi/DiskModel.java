package parallax.inference.svi;

import java.util.function.BiConsumer;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.model.Site;
import parallax.numerics.DiskRows;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * A model of independent rows that stay on disk, for {@link Svi} to fit batch by batch. Its model function describes
 * one batch, and the batch counts for all the rows. What the posterior says of single rows is about the first batch of
 * the file.
 *
 * <pre>{@code
 * DiskModel model = DiskModel.of(rows, Dim.of("row", 256), column, (m, batch) -> {
 *     Expr slope = m.sample("slope", Normal.meanSd(0, 5));
 *     m.observe("y", Bernoulli.logit(slope.times(batch.at(column, 0))), batch.at(column, 1));
 * });
 * }</pre>
 */
public final class DiskModel {
    private final DiskRows rows;
    private final Shape batch;
    private final BiConsumer<ModelBuilder, Expr> modelFunction;

    private DiskModel(DiskRows rows, Shape batch, BiConsumer<ModelBuilder, Expr> modelFunction) {
        this.rows = rows;
        this.batch = batch;
        this.modelFunction = modelFunction;
    }

    /**
     * Returns the model whose function gets a batch over {@code row} and {@code column}; the size of {@code row} is the
     * batch's.
     */
    public static DiskModel of(DiskRows rows, Dim row, Dim column, BiConsumer<ModelBuilder, Expr> modelFunction) {
        if (column.size() != rows.columns()) {
            throw new BadInputException(
                    "The rows on disk have " + rows.columns() + " columns, which do not fill " + column + ".");
        }
        if (row.size() < 2 || row.size() > rows.rows()) {
            throw new BadInputException("A batch must have at least 2 rows and at most the " + rows.rows()
                    + " on disk, not " + row.size() + ".");
        }
        return new DiskModel(rows, Shape.of(row, column), modelFunction);
    }

    DiskRows rows() {
        return rows;
    }

    Shape batch() {
        return batch;
    }

    /** The density of one batch as the model function states it. */
    FactorGraph joint(Expr values) {
        FactorGraph joint = new FactorGraph(Model.of(m -> {
                    m.rowPlate(batch.get(0));
                    modelFunction.accept(m, values);
                })
                .trace());
        // What all rows share cannot be integrated out of a batch.
        joint.trace().sites().stream()
                .filter(site -> !site.shape().contains(batch.get(0)))
                .map(Site::name)
                .forEach(joint::keep);
        return joint;
    }

    /** Writes the batch that starts at a row; past the end of the file, its first row pads it. */
    void read(long first, double[] out, int start) {
        for (int i = 0; i < batch.get(0).size(); i++) {
            rows.read(first + i < rows.rows() ? first + i : 0, out, start + i * rows.columns());
        }
    }

    Expr batchFrom(long first) {
        double[] cells = new double[batch.size()];
        read(first, cells, 0);
        return Expr.of(Tensor.wrap(batch, cells));
    }
}
