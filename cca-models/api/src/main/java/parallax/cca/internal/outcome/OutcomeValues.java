package parallax.cca.internal.outcome;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.labels.Levels;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The outcome of each sample.
 *
 * @param classes those that occur, sorted; none for a numeric outcome
 * @param values each sample's number, or the index of its class; NaN where it is missing
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record OutcomeValues(String name, List<String> classes, double[] values) {
    /** The empty string is a missing class. */
    public static OutcomeValues ofClasses(String name, List<String> cells) {
        List<String> classes = Levels.sort(cells);
        Map<String, Integer> indices = Labels.positions(classes);
        return new OutcomeValues(
                name,
                classes,
                cells.stream()
                        .mapToDouble(cell -> indices.containsKey(cell) ? indices.get(cell) : Double.NaN)
                        .toArray());
    }

    public static OutcomeValues ofNumbers(String name, double[] numbers) {
        return new OutcomeValues(name, List.of(), numbers);
    }

    public boolean isNumeric() {
        return classes.isEmpty();
    }

    /** Returns the indices of the samples that have an outcome. */
    public int[] findKnownRows() {
        return IntStream.range(0, values.length)
                .filter(row -> !Double.isNaN(values[row]))
                .toArray();
    }

    public OutcomeValues select(int[] rows) {
        return new OutcomeValues(name, classes, Matrices.entries(values, rows));
    }

    /** Returns the number of samples in each class. */
    public double[] countClasses() {
        double[] counts = new double[classes.size()];
        Arrays.stream(isNumeric() ? new int[0] : findKnownRows()).forEach(row -> counts[(int) values[row]]++);
        return counts;
    }

    /** Returns each sample's stratum for folds: 0 if it has no outcome, and otherwise 1 plus the index of any class. */
    public int[] computeStrata() {
        return Arrays.stream(values)
                .mapToInt(value -> Double.isNaN(value) ? 0 : isNumeric() ? 1 : 1 + (int) value)
                .toArray();
    }

    /** Refuses a class of one sample, which no fit can both learn from and be checked on. */
    public void requireNoSingleton() {
        double[] counts = countClasses();
        List<String> singletons = IntStream.range(0, counts.length)
                .filter(index -> counts[index] == 1)
                .mapToObj(classes::get)
                .toList();
        if (!singletons.isEmpty()) {
            throw new BadInputException("A class needs at least 2 samples, but these classes of outcome \"" + name
                    + "\" have only 1: " + Labels.sample(singletons)
                    + ". Correct the spelling, merge each with another class, or mark its outcome as missing.");
        }
    }

    /** Refuses an outcome with fewer than two distinct values. */
    public void requireVariation() {
        int[] known = findKnownRows();
        if (known.length == 0 || Arrays.stream(known).allMatch(row -> values[row] == values[known[0]])) {
            throw new BadInputException("Outcome \"" + name + "\" "
                    + (known.length == 0 ? "is missing" : "has the same value")
                    + " in every sample that can be fitted. Check the ids, or choose another column.");
        }
    }
}
