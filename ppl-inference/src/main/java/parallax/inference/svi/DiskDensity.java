package parallax.inference.svi;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.BadInputException;
import parallax.Progress;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.svi.internal.gradient.StreamedDensity;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;

/** The density of a {@link DiskModel}: estimated by a program whose inputs end with a batch, and exact after a pass. */
final class DiskDensity implements StreamedDensity {
    private static final double ROUNDING = 1e-9;

    private final DiskModel model;
    private final Dim row;
    private final long total;
    private final int dimension;
    private final Program estimate;
    private final Program.Runner runner;
    private final double[] inputs;

    /** {@code first} is the target for the first batch, whose coordinates this density shares. */
    DiskDensity(DiskModel model, Target first, UnaryOperator<FactorGraph> rewrite) {
        this.model = model;
        row = model.batch().get(0);
        total = model.rows().rows();
        dimension = first.dimension();
        Expr batch = Expr.variable("batch", model.batch());
        Target any = Target.of(rewrite.apply(model.joint(batch)));
        for (UnconstrainedParameter unknown : any.unknowns()) {
            if (unknown.site().shape().contains(row)) {
                throw new BadInputException(
                        "Site \"" + unknown.site().name() + "\" has a value for each row on disk. Write"
                                + " the likelihood with it integrated out, or subsample rows that are in memory.");
            }
        }
        if (!names(any).equals(names(first))) {
            throw new BadInputException("The rewrites leave the sites " + names(first) + " for the first batch, but "
                    + names(any) + " for others. Switch them off.");
        }
        Expr sum = Expr.of(0);
        for (Expr term : any.terms()) {
            boolean ofRows = term.shape().contains(row)
                    || Graphs.variables(List.of(term)).contains(batch);
            sum = sum.plus(term.sum().times(ofRows ? (double) total / row.size() : 1));
        }
        estimate = Program.withGradient(any.coordinates(), List.of(batch), sum);
        runner = estimate.newRunner();
        inputs = new double[estimate.inputSize()];
    }

    @Override
    public Program getEstimator() {
        return estimate;
    }

    @Override
    public void sampleRows(double[] out, UniformRandomProvider random) {
        for (int at = dimension; at < inputs.length; at += model.rows().columns()) {
            model.rows().read(random.nextLong(total), out, at);
        }
    }

    /** Refuses rows that the model cannot have given, and a model whose rows do not simply add up. */
    void check(double[] point, UniformRandomProvider random) {
        System.arraycopy(point, 0, inputs, 0, dimension);
        for (long first = 0; first < total; first += row.size()) {
            model.read(first, inputs, dimension);
            if (!Double.isFinite(value(inputs))) {
                validateBatch(first);
            }
        }
        double[] other = inputs.clone();
        sampleRows(inputs, random);
        sampleRows(other, random);
        double[] before = {value(inputs), value(other)};
        // The first half of one batch is swapped with the last half of the other.
        int cells = row.size() / 2 * model.rows().columns();
        double[] held = Arrays.copyOfRange(inputs, dimension, dimension + cells);
        System.arraycopy(other, other.length - cells, inputs, dimension, cells);
        System.arraycopy(held, 0, other, other.length - cells, cells);
        if (Math.abs(value(inputs) + value(other) - Vectors.sum(before)) > ROUNDING * Vectors.maxAbs(before)) {
            throw new BadInputException(
                    "A row's density depends on its index in the batch or on other rows, so batches"
                            + " cannot represent the rows on disk. Put what each row needs in its columns, and work out totals beforehand.");
        }
    }

    @Override
    public int dimension() {
        return dimension;
    }

    @Override
    public double evaluate(double[] x, double[] gradient) {
        System.arraycopy(x, 0, inputs, 0, dimension);
        double[] sums = new double[dimension + 1];
        long first = 0;
        for (; first < total; first += row.size()) {
            add(first, (double) row.size() / total, sums);
        }
        // A batch of nothing but padding takes back that of the last one.
        if (first > total) {
            add(total, (double) (total - first) / total, sums);
        }
        System.arraycopy(sums, 0, gradient, 0, dimension);
        return sums[dimension];
    }

    /** Refuses the current batch if its values are why the density is not finite. */
    private void validateBatch(long first) {
        String messagePrefix = "In the batch that starts after " + first + " rows on disk: ";
        try {
            model.joint(model.batchFrom(first));
        } catch (BadInputException e) {
            throw new BadInputException(messagePrefix + e.getMessage(), e);
        }
        if (Arrays.stream(inputs).anyMatch(Double::isNaN)) {
            throw new BadInputException(messagePrefix
                    + "a cell is missing. Leave such rows out, or observe y through m.mask(y.equalTo(y)).");
        }
    }

    private void add(long first, double weight, double[] sums) {
        Progress.stopIfInterrupted();
        model.read(first, inputs, dimension);
        runner.run(inputs, 0);
        for (int i = 0; i < sums.length; i++) {
            sums[i] += weight * runner.output(i);
        }
    }

    private double value(double[] from) {
        runner.run(from, 0);
        return runner.output(dimension);
    }

    private static List<String> names(Target target) {
        return target.unknowns().stream().map(unknown -> unknown.site().name()).toList();
    }
}
