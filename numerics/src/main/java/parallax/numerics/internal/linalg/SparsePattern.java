package parallax.numerics.internal.linalg;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The elimination order and the filled pattern of a sparse symmetric matrix. Nodes keep their own numbers; the column of each step
 * lists the neighbours that are eliminated later, in their order.
 *
 * <p>Values lie in one array: the diagonal by node, then the entries by column, and then one multiplier for each entry.
 */
public final class SparsePattern {
    final int[] order;
    final int[] starts;
    final int[] rows;
    /** The nodes from this one on are linear functions of nodes that are eliminated later. */
    final int freeCount;

    private final int[] steps;

    /**
     * Takes the arrays over.
     *
     * @param order the node of each step
     * @param starts where each step's column begins in {@code rows}, and then the number of entries
     */
    public SparsePattern(int[] order, int[] starts, int[] rows, int freeCount) {
        this.order = order;
        this.starts = starts;
        this.rows = rows;
        this.freeCount = freeCount;
        steps = new int[order.length];
        for (int step = 0; step < order.length; step++) {
            steps[order[step]] = step;
        }
    }

    public int getNodeCount() {
        return order.length;
    }

    public int getFreeCount() {
        return freeCount;
    }

    public int getEntryCount() {
        return rows.length;
    }

    /** The length of an array of values. */
    public int getValueCount() {
        return order.length + 2 * rows.length;
    }

    /** The index among the values of the matrix's cell for two nodes, which may be equal. */
    public int findValue(int first, int second) {
        if (first == second) {
            return first;
        }
        int step = Math.min(steps[first], steps[second]);
        int later = Math.max(steps[first], steps[second]);
        int low = starts[step];
        int high = starts[step + 1];
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (steps[rows[middle]] == later) {
                return order.length + middle;
            } else if (steps[rows[middle]] < later) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        throw new IllegalArgumentException("Nodes " + first + " and " + second + " have no entry in the pattern.");
    }

    /** The index among the values of the coefficient of {@code parent} in the definition of {@code node}. */
    public int findMultiplier(int node, int parent) {
        return findValue(node, parent) + rows.length;
    }

    public int[] getOrder() {
        return order.clone();
    }

    public int[] getColumnStarts() {
        return starts.clone();
    }

    /** The later node of each entry. */
    public int[] getRows() {
        return rows.clone();
    }

    /** The earlier node of each entry. */
    public int[] getColumns() {
        int[] columns = new int[rows.length];
        for (int step = 0; step < order.length; step++) {
            Arrays.fill(columns, starts[step], starts[step + 1], order[step]);
        }
        return columns;
    }

    /** The multiply-adds of one factorisation. */
    public double countOperations() {
        double count = 0;
        for (int step = 0; step < order.length; step++) {
            count += countOperations(starts[step + 1] - starts[step]);
        }
        return count;
    }

    static double countOperations(int columnLength) {
        return columnLength * (columnLength + 1.0) / 2;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SparsePattern pattern
                && freeCount == pattern.freeCount
                && Arrays.equals(order, pattern.order)
                && Arrays.equals(starts, pattern.starts)
                && Arrays.equals(rows, pattern.rows);
    }

    @Override
    public int hashCode() {
        return 31 * order.length + rows.length;
    }
}
