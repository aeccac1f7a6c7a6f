package parallax.numerics.internal.linalg;

import java.util.Arrays;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;
import parallax.numerics.internal.PairIndex;

/**
 * Orders the nodes of a sparse symmetric matrix so that elimination fills few entries: each step takes a node with the fewest
 * neighbours. The time is proportional to that of one factorisation, so chains and trees take linear time.
 */
public final class MinimumDegree {
    private final int freeCount;
    private final PairIndex edges = new PairIndex();
    private final NodeLists neighbours;
    private final NodeLists parents;
    private final int[] degrees;
    /** For each node, the number of nodes that must be eliminated before it and have not been. */
    private final int[] blockerCounts;

    /** The nodes from {@code freeCount} on are linear functions of others, which {@link #addParent} names. */
    public MinimumDegree(int nodeCount, int freeCount) {
        this.freeCount = freeCount;
        neighbours = new NodeLists(nodeCount);
        parents = new NodeLists(nodeCount);
        degrees = new int[nodeCount];
        blockerCounts = new int[nodeCount];
    }

    /** Marks the cell of two nodes as non-zero. */
    public void addEdge(int first, int second) {
        int edgeCount = edges.size();
        if (first != second && edges.add(Math.min(first, second), Math.max(first, second)) == edgeCount) {
            neighbours.add(first, second);
            neighbours.add(second, first);
            degrees[first]++;
            degrees[second]++;
        }
    }

    /** States that {@code parent} occurs in the definition of {@code node}, which is therefore eliminated first. */
    public void addParent(int node, int parent) {
        addEdge(node, parent);
        parents.add(node, parent);
        blockerCounts[parent]++;
    }

    /**
     * Finds the order, once.
     *
     * @return empty if a factorisation would take more than {@code maxOperations} multiply-adds
     */
    public Optional<SparsePattern> findPattern(double maxOperations) {
        int nodeCount = degrees.length;
        PriorityQueue<Long> queue = new PriorityQueue<>();
        for (int node = 0; node < nodeCount; node++) {
            enqueue(queue, node);
        }
        int[] order = new int[nodeCount];
        int[] steps = new int[nodeCount];
        Arrays.fill(steps, -1);
        int[][] columns = new int[nodeCount][];
        double operations = 0;
        for (int step = 0; step < nodeCount; step++) {
            long key = queue.remove();
            while (steps[(int) key] >= 0 || key != computeKey((int) key)) {
                key = queue.remove();
            }
            int node = (int) key;
            order[step] = node;
            steps[node] = step;
            columns[step] = neighbours.remove(node, other -> steps[other] < 0);
            operations += SparsePattern.countOperations(columns[step].length);
            if (operations > maxOperations) {
                return Optional.empty();
            }
            eliminate(node, columns[step], queue);
        }
        return Optional.of(createPattern(order, steps, columns));
    }

    private void eliminate(int node, int[] column, PriorityQueue<Long> queue) {
        for (int parent : parents.remove(node, any -> true)) {
            blockerCounts[parent]--;
        }
        for (int i = 0; i < column.length; i++) {
            degrees[column[i]]--;
            for (int j = i + 1; j < column.length; j++) {
                addEdge(column[i], column[j]);
            }
            enqueue(queue, column[i]);
        }
    }

    private void enqueue(PriorityQueue<Long> queue, int node) {
        if (blockerCounts[node] == 0) {
            queue.add(computeKey(node));
        }
    }

    /** The degree in the high half, and the node in the low half. */
    private long computeKey(int node) {
        return ((long) degrees[node] << Integer.SIZE) | node;
    }

    private SparsePattern createPattern(int[] order, int[] steps, int[][] columns) {
        int[] starts = new int[order.length + 1];
        for (int step = 0; step < order.length; step++) {
            starts[step + 1] = starts[step] + columns[step].length;
        }
        int[] rows = new int[starts[order.length]];
        for (int step = 0; step < order.length; step++) {
            for (int i = 0; i < columns[step].length; i++) {
                rows[starts[step] + i] = steps[columns[step][i]];
            }
            Arrays.sort(rows, starts[step], starts[step + 1]);
        }
        Arrays.setAll(rows, entry -> order[rows[entry]]);
        return new SparsePattern(order, starts, rows, freeCount);
    }

    /** A growing list of nodes for each node. */
    private static final class NodeLists {
        private static final int[] EMPTY = {};

        private final int[][] lists;
        private final int[] sizes;

        NodeLists(int nodeCount) {
            lists = new int[nodeCount][];
            Arrays.fill(lists, EMPTY);
            sizes = new int[nodeCount];
        }

        void add(int node, int member) {
            if (sizes[node] == lists[node].length) {
                lists[node] = Arrays.copyOf(lists[node], 2 * sizes[node] + 4);
            }
            lists[node][sizes[node]++] = member;
        }

        /** Empties a node's list, and returns the members that pass the test. */
        int[] remove(int node, IntPredicate test) {
            int[] members = lists[node];
            int count = 0;
            for (int i = 0; i < sizes[node]; i++) {
                if (test.test(members[i])) {
                    members[count++] = members[i];
                }
            }
            lists[node] = EMPTY;
            sizes[node] = 0;
            return Arrays.copyOf(members, count);
        }
    }
}
