package parallax.internal.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.Progress;
import parallax.compiler.Program;
import parallax.graph.Expr;
import parallax.numerics.RandomStreams;
import parallax.tensor.Shape;

/** Some values of a fixed number of rows, compiled as a function of the parameters and of those rows' data. */
final class RowProgram {
    private final RowTemplate template;
    private final int parameterSize;
    private final Program program;
    private final List<Integer> outputWidths;

    /**
     * @param seed a scalar variable, which takes the number of each run
     * @param outputs values that each span the rows
     */
    RowProgram(RowModel.Instance instance, Expr seed, List<Expr> outputs) {
        template = instance.template();
        parameterSize = instance.parameters().stream()
                .mapToInt(parameter -> parameter.shape().size())
                .sum();
        List<Expr> inputs = new ArrayList<>(instance.parameters());
        inputs.add(seed);
        for (RowTemplate.Table table : template.tables()) {
            inputs.addAll(List.of(table.values(), table.present()));
            inputs.addAll(table.sideInputs().values());
        }
        Shape rows = Shape.of(template.row());
        program = Program.of(
                inputs,
                outputs,
                outputs.stream().map(output -> findLayout(output.shape(), rows)).toList());
        outputWidths = outputs.stream()
                .map(output -> output.shape().without(rows).size())
                .toList();
    }

    /**
     * Loads some rows. If they are fewer than the program takes, rows without data follow.
     *
     * @param values for each table, its modelled cells with NaN where they are missing; null if it is absent
     * @param sideInputs the rows of each side input that matters, by the {@linkplain RowTemplate.Table#sideInputs kinds} of each table
     */
    Batch load(List<@Nullable DMatrixRMaj> values, List<Map<RowTemplate.Input, DMatrixRMaj>> sideInputs) {
        double[] inputs = new double[program.inputSize()];
        int start = parameterSize + 1;
        for (int index = 0; index < values.size(); index++) {
            RowTemplate.Table table = template.tables().get(index);
            int size = table.values().shape().size();
            DMatrixRMaj cells = values.get(index);
            if (cells != null) {
                double[] mask = RowData.maskMissingCells(cells.data);
                System.arraycopy(cells.data, 0, inputs, start, mask.length);
                System.arraycopy(mask, 0, inputs, start + size, mask.length);
            }
            start += 2 * size;
            for (Map.Entry<RowTemplate.Input, Expr> variable :
                    table.sideInputs().entrySet()) {
                DMatrixRMaj known = sideInputs.get(index).get(variable.getKey());
                if (known != null) {
                    System.arraycopy(known.data, 0, inputs, start, known.data.length);
                }
                start += variable.getValue().shape().size();
            }
        }
        return new Batch(inputs);
    }

    /** The rows come first, and replicates last. */
    private static Shape findLayout(Shape shape, Shape rows) {
        return rows.with(shape.without(RowQuery.REPLICATE)).with(shape);
    }

    /** The program with one batch of rows loaded, for one thread. */
    final class Batch {
        private final double[] inputs;
        private final Program.Runner runner = program.newRunner();

        private Batch(double[] inputs) {
            this.inputs = inputs;
        }

        /** Returns each output, with a row for each of the program's. {@code seed} fixes whatever is random. */
        List<DMatrixRMaj> run(double[] parameters, int seed) {
            Progress.stopIfInterrupted();
            System.arraycopy(parameters, 0, inputs, 0, parameterSize);
            inputs[parameterSize] = seed;
            runner.reseed(RandomStreams.of(seed).nextLong());
            runner.run(inputs, 0);
            List<DMatrixRMaj> outputs = new ArrayList<>();
            int start = 0;
            for (int width : outputWidths) {
                DMatrixRMaj output = new DMatrixRMaj(template.row().size(), width);
                runner.copyOutputs(start, output.data.length, output.data, 0);
                start += output.data.length;
                outputs.add(output);
            }
            return outputs;
        }
    }
}
