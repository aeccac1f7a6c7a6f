package parallax.data;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import parallax.tables.internal.csv.Names;

/** A scalar or a rectangular array of a JSON file. */
final class JsonVariable implements Variable {
    private final Path file;
    private final String name;
    private final List<Integer> sizes;
    private final double[] values;

    JsonVariable(Path file, String name, List<Integer> sizes, double[] values) {
        this.file = file;
        this.name = name;
        this.sizes = sizes;
        this.values = values;
    }

    @Override
    public List<Integer> getSizes() {
        return sizes;
    }

    @Override
    public double[] parseNumbers() {
        return values.clone();
    }

    @Override
    public List<String> parseLevels(boolean asText, boolean exact) {
        return Arrays.stream(values).mapToObj(JsonVariable::formatLevel).toList();
    }

    @Override
    public boolean isText() {
        return false;
    }

    @Override
    public boolean inferCategorical() {
        return false;
    }

    @Override
    public String describe() {
        return file + ": variable " + Names.quoted(name);
    }

    /** Counts from 1, as the Stan program that the file was written for does. */
    @Override
    public String describeCell(int cell) {
        Deque<Integer> index = new ArrayDeque<>();
        for (int axis = sizes.size() - 1, rest = cell; axis >= 0; rest /= sizes.get(axis--)) {
            index.push(rest % sizes.get(axis) + 1);
        }
        return describe() + (index.isEmpty() ? "" : " at " + index);
    }

    private static String formatLevel(double value) {
        if (Double.isFinite(value)) {
            return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
        }
        return Double.isNaN(value) ? "" : Double.toString(value);
    }
}
