package parallax.numerics.internal.linalg;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Variable elimination on a sparse quadratic form x' Q x, with its derivative. Each step writes its node as a sum of multipliers
 * times later nodes. For a free node the multipliers minimise the form, which is the LDL' factorisation. For any other node they are
 * given, and the step substitutes that definition; along a chain of states this is the backward information filter.
 *
 * <p>So if Q is a precision matrix, a free node is its multipliers times the later nodes, plus noise whose precision is its pivot.
 * Values are laid out as {@link SparsePattern} says. An instance is immutable, and no method allocates.
 */
public final class SparseLdl {
    private final SparsePattern pattern;
    private final int[] order;
    private final int[] starts;
    private final int[] rows;
    private final int[] columns;
    /**
     * For each entry, where its products with the later entries of its column go among the values: the first of consecutive
     * indices, or else the complement of where they are listed in {@code targets}.
     */
    private final int[] runs;

    private final int[] targets;

    public SparseLdl(SparsePattern pattern) {
        this.pattern = pattern;
        order = pattern.order;
        starts = pattern.starts;
        rows = pattern.rows;
        columns = pattern.getColumns();
        runs = new int[rows.length];
        IntStream.Builder listed = IntStream.builder();
        int listedCount = 0;
        for (int step = 0; step < order.length; step++) {
            int last = starts[step + 1] - 1;
            for (int entry = starts[step]; entry < last; entry++) {
                runs[entry] = pattern.findValue(rows[entry], rows[entry + 1]);
                if (pattern.findValue(rows[entry], rows[last]) != runs[entry] + last - entry - 1) {
                    runs[entry] = ~listedCount;
                    for (int other = entry + 1; other <= last; other++, listedCount++) {
                        listed.add(pattern.findValue(rows[entry], rows[other]));
                    }
                }
            }
        }
        targets = listed.build().toArray();
    }

    public SparsePattern getPattern() {
        return pattern;
    }

    /**
     * Eliminates in place: the diagonal becomes the pivots, and the free nodes get their multipliers.
     *
     * @return false if the form is not positive definite in the free nodes
     */
    public boolean factor(double[] values) {
        int entries = order.length;
        int multipliers = entries + rows.length;
        for (int step = 0; step < order.length; step++) {
            int end = starts[step + 1];
            double pivot = values[order[step]];
            if (order[step] >= pattern.freeCount) {
                substitute(step, values);
                continue;
            } else if (!(pivot > 0)) {
                return false;
            }
            double scale = -1 / pivot;
            for (int entry = starts[step]; entry < end; entry++) {
                double multiplier = values[entries + entry] * scale;
                values[multipliers + entry] = multiplier;
                values[rows[entry]] += multiplier * values[entries + entry];
                int run = runs[entry];
                for (int other = entry + 1; other < end; other++) {
                    values[getTarget(run, other - entry - 1)] += multiplier * values[entries + other];
                }
            }
        }
        return true;
    }

    private void substitute(int step, double[] values) {
        int entries = order.length;
        int multipliers = entries + rows.length;
        int end = starts[step + 1];
        double pivot = values[order[step]];
        for (int entry = starts[step]; entry < end; entry++) {
            double multiplier = values[multipliers + entry];
            double cell = values[entries + entry];
            double shiftedCell = cell + multiplier * pivot;
            values[rows[entry]] += multiplier * (cell + shiftedCell);
            for (int other = entry + 1; other < end; other++) {
                values[getTarget(runs[entry], other - entry - 1)] +=
                        multiplier * values[entries + other] + shiftedCell * values[multipliers + other];
            }
        }
    }

    /**
     * Runs {@link #factor} backwards, in place: from the gradient for its result to that for its input. Given the reciprocals of the
     * pivots, and zeros, it returns the diagonal of the inverse of Q, and twice the inverse at each entry.
     */
    public void differentiate(double[] factor, double[] gradient) {
        int entries = order.length;
        int multipliers = entries + rows.length;
        for (int step = order.length - 1; step >= 0; step--) {
            int node = order[step];
            if (node >= pattern.freeCount) {
                differentiateSubstitution(step, factor, gradient);
                continue;
            }
            int end = starts[step + 1];
            double scale = -1 / factor[node];
            double byPivot = 0;
            for (int entry = starts[step]; entry < end; entry++) {
                double multiplier = factor[multipliers + entry];
                double byDiagonal = gradient[rows[entry]];
                double byMultiplier = gradient[multipliers + entry] + byDiagonal * factor[entries + entry];
                int run = runs[entry];
                for (int other = entry + 1; other < end; other++) {
                    double byTarget = gradient[getTarget(run, other - entry - 1)];
                    byMultiplier += byTarget * factor[entries + other];
                    gradient[entries + other] += byTarget * multiplier;
                }
                gradient[entries + entry] += byDiagonal * multiplier + byMultiplier * scale;
                gradient[multipliers + entry] = 0;
                byPivot += byMultiplier * multiplier;
            }
            gradient[node] += byPivot * scale;
        }
    }

    private void differentiateSubstitution(int step, double[] factor, double[] gradient) {
        int entries = order.length;
        int multipliers = entries + rows.length;
        int end = starts[step + 1];
        double pivot = factor[order[step]];
        double byPivot = 0;
        for (int entry = starts[step]; entry < end; entry++) {
            double multiplier = factor[multipliers + entry];
            double cell = factor[entries + entry];
            double shiftedCell = cell + multiplier * pivot;
            double byDiagonal = gradient[rows[entry]];
            double byShiftedCell = byDiagonal * multiplier;
            double byMultiplier = byDiagonal * (cell + shiftedCell);
            for (int other = entry + 1; other < end; other++) {
                double byTarget = gradient[getTarget(runs[entry], other - entry - 1)];
                byMultiplier += byTarget * factor[entries + other];
                byShiftedCell += byTarget * factor[multipliers + other];
                gradient[entries + other] += byTarget * multiplier;
                gradient[multipliers + other] += byTarget * shiftedCell;
            }
            gradient[entries + entry] += byDiagonal * multiplier + byShiftedCell;
            gradient[multipliers + entry] += byMultiplier + byShiftedCell * pivot;
            byPivot += byShiftedCell * multiplier;
        }
        gradient[order[step]] += byPivot;
    }

    private int getTarget(int run, int index) {
        return run >= 0 ? run + index : targets[~run + index];
    }

    /** From the last node to the first, adds to each its multipliers times the later ones. They begin at {@code offset}. */
    public void substituteBackward(double[] multipliers, int offset, double[] x) {
        for (int entry = rows.length - 1; entry >= 0; entry--) {
            x[columns[entry]] += multipliers[offset + entry] * x[rows[entry]];
        }
    }

    /** The transpose of {@link #substituteBackward}. With a division by the pivots between them, the two solve Q x = b. */
    public void substituteForward(double[] multipliers, int offset, double[] x) {
        for (int entry = 0; entry < rows.length; entry++) {
            x[rows[entry]] += multipliers[offset + entry] * x[columns[entry]];
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparseLdl ldl && pattern.equals(ldl.pattern);
    }

    @Override
    public int hashCode() {
        return pattern.hashCode();
    }
}
