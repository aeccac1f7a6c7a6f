package parallax.inference.internal.einsum;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.blas.Products;

/**
 * Multiplies operands and sums along all labels but some, two operands at a time and in the cheapest order. A large
 * product is cached, so the update of a loading, that of the noise and the ELBO share one pass over the data.
 */
public final class Contraction {
    private static final int MAX_OPERANDS_SEARCHED = 4;
    private static final double MIN_CELLS_CACHED = 4096;
    private static final double MIN_CELLS_IN_LIBRARY = 512;

    /** From this many rows, a product with symmetric matrices takes only their triangles. */
    private static final int MIN_ROWS_FOR_HALVING = 64;

    /** What a plain loop, and writing one cell of a result, cost against one step of a matrix product. */
    private static final int LOOP_COST = 8;

    private static final int WRITE_COST = 16;

    private final int[] sizes = new int[Long.SIZE];
    private final long kept;

    /** The operand that caches a product knows it by the other's array and by how their labels pair up. */
    private record Key(Object other, long pairing) {}

    /** The product of two operands, cell by cell. */
    public record Pair(Operand first, Operand second) {
        public boolean has(int label) {
            return first.has(label) || second.has(label);
        }

        public Pair times(double factor) {
            return new Pair(first.times(factor), second);
        }
    }

    private record Choice(int first, int second, double cost) {}

    private Contraction(long kept) {
        this.kept = kept;
    }

    /** The product along those of the {@code kept} labels that any operand has. */
    public static Operand of(List<Operand> operands, long kept) {
        return new Contraction(kept).contract(StreamedTable.eliminate(operands, kept), false).first;
    }

    /** As {@link #of}, but leaves a last product that sums nothing to the caller, who can add it to a result without a copy. */
    public static Pair ofAllButLast(List<Operand> operands, long kept) {
        return new Contraction(kept).contract(StreamedTable.eliminate(operands, kept), true);
    }

    private Pair contract(List<Operand> given, boolean leavesLast) {
        double scale = 1;
        List<Operand> operands = new ArrayList<>();
        long[] masks = masksOf(given);
        for (int i = 0; i < masks.length; i++) {
            Operand operand = given.get(i);
            for (int axis = 0; axis < operand.labels.length; axis++) {
                sizes[operand.labels[axis]] = operand.sizes[axis];
            }
            long needed = neededBesides(masks, i, i);
            if (operand.repeatsLabel() || (operand.mask & ~needed) != 0) {
                operand = byLoops(operand, Operand.ONE, operand.labelsAmong(needed));
            }
            if (operand.mask == 0) {
                scale *= operand.number();
            } else {
                scale *= operand.scale;
                operands.add(operand.unscaled());
            }
        }
        while (operands.size() > 1) {
            masks = masksOf(operands);
            if (leavesLast && masks.length == 2 && ((masks[0] | masks[1]) & ~kept) == 0) {
                return new Pair(operands.get(0).times(scale), operands.get(1));
            }
            Choice best = masks.length == 2 ? new Choice(0, 1, 0) : cheapest(masks, operands.toArray(new Operand[0]));
            Operand second = operands.remove(best.second);
            Operand first = operands.get(best.first);
            operands.set(best.first, product(first, second, neededBesides(masks, best.first, best.second)));
        }
        return new Pair((operands.isEmpty() ? Operand.ONE : operands.get(0)).times(scale), Operand.ONE);
    }

    private static long[] masksOf(List<Operand> operands) {
        long[] masks = new long[operands.size()];
        Arrays.setAll(masks, i -> operands.get(i).mask);
        return masks;
    }

    private long neededBesides(long[] masks, int first, int second) {
        long needed = kept;
        for (int i = 0; i < masks.length; i++) {
            needed |= i == first || i == second ? 0 : masks[i];
        }
        return needed;
    }

    /** The best pair to begin with. An operand that is only planned, and so caches nothing, is null. */
    private Choice cheapest(long[] masks, @Nullable Operand[] operands) {
        Choice best = new Choice(0, 1, masks.length < 2 ? 0 : Double.POSITIVE_INFINITY);
        for (int second = 1; second < masks.length; second++) {
            for (int first = 0; first < second; first++) {
                long needed = neededBesides(masks, first, second);
                long both = masks[first] | masks[second];
                double cost = isCached(operands[first], operands[second], needed)
                        ? 0
                        : cells(both) * (isMatrixProduct(masks[first], masks[second], needed) ? 1 : LOOP_COST)
                                + cells(both & needed) * WRITE_COST;
                if (masks.length <= MAX_OPERANDS_SEARCHED && cost < best.cost) {
                    int last = masks.length - 1;
                    long[] nextMasks = masks.clone();
                    @Nullable Operand[] next = operands.clone();
                    nextMasks[second] = masks[last];
                    next[second] = operands[last];
                    nextMasks[first] = both & needed;
                    next[first] = null;
                    cost += cheapest(Arrays.copyOf(nextMasks, last), next).cost;
                }
                best = cost < best.cost ? new Choice(first, second, cost) : best;
            }
        }
        return best;
    }

    private double cells(long labels) {
        double cells = 1;
        for (long left = labels; left != 0; left &= left - 1) {
            cells *= sizes[Long.numberOfTrailingZeros(left)];
        }
        return cells;
    }

    private boolean isMatrixProduct(long a, long b, long needed) {
        return (a & b & needed) == 0
                && (a & b) != 0
                && (a & ~b) != 0
                && (b & ~a) != 0
                && cells(a | b) >= MIN_CELLS_IN_LIBRARY;
    }

    /** Data leads, or else the larger. The other caches, so no chain of arrays keeps old ones alive. */
    private static boolean leads(Operand a, Operand b) {
        return a.array.isKnown() != b.array.isKnown()
                ? a.array.isKnown()
                : a.array.cells.length >= b.array.cells.length;
    }

    private boolean shouldCache(Operand lead, Operand other, long needed) {
        return cells(lead.mask | other.mask) >= MIN_CELLS_CACHED
                && (lead.array.isKnown()
                        || lead.array.cells.length
                                > Math.min(other.array.cells.length, cells((lead.mask | other.mask) & needed)))
                && lead.labels.length + other.labels.length <= Long.SIZE / 5;
    }

    private boolean isCached(@Nullable Operand a, @Nullable Operand b, long needed) {
        if (a == null || b == null) {
            return false;
        }
        Operand lead = leads(a, b) ? a : b;
        Operand other = leads(a, b) ? b : a;
        return shouldCache(lead, other, needed) && other.array.isCached(key(lead, other, needed));
    }

    private static Key key(Operand lead, Operand other, long needed) {
        int[] labels = DenseArray.join(lead.labels, other.labels);
        long pairing = 0;
        for (int label : labels) {
            int first = 0;
            while (labels[first] != label) {
                first++;
            }
            pairing = pairing << 5 | first << 1 | (needed >>> label & 1);
        }
        return new Key(lead.array.identity, pairing);
    }

    private Operand product(Operand a, Operand b, long needed) {
        Operand lead = leads(a, b) ? a : b;
        Operand other = leads(a, b) ? b : a;
        int[] labels = DenseArray.join(lead.labelsAmong(needed), other.labelsAmong(needed & ~lead.mask));
        Supplier<DenseArray> computation = () -> isMatrixProduct(a.mask, b.mask, needed)
                ? DenseArray.wrap(sizesOf(labels), byLibrary(lead, other))
                : byLoops(lead, other, labels).array;
        return Operand.of(
                shouldCache(lead, other, needed)
                        ? other.array.cache(key(lead, other, needed), computation)
                        : computation.get(),
                labels);
    }

    private int[] sizesOf(int[] labels) {
        int[] found = new int[labels.length];
        Arrays.setAll(found, axis -> sizes[labels[axis]]);
        return found;
    }

    private Operand byLoops(Operand a, Operand b, int[] labels) {
        Operand result = Operand.of(DenseArray.zeros(sizesOf(labels)), labels);
        Loops.add(result, a, b);
        return result;
    }

    private double[] byLibrary(Operand lead, Operand other) {
        int[] inner = lead.labelsAmong(other.mask);
        int[] outer = lead.labelsAmong(~other.mask);
        int rows = lead.span(~other.mask);
        int depth = lead.span(other.mask);
        int columns = other.span(~lead.mask);
        boolean transposed = Arrays.equals(lead.labels, DenseArray.join(inner, outer));
        DMatrixRMaj left = transposed
                ? lead.array.asMatrix(depth, rows)
                : arranged(lead, DenseArray.join(outer, inner)).asMatrix(rows, depth);
        int[] otherOuter = other.labelsAmong(~lead.mask);
        DenseArray.requireRoom(rows, columns);
        if (Arrays.equals(other.labels, DenseArray.join(otherOuter, inner)) && otherOuter.length == 1) {
            return Products.repeated(left, transposed, other.array.asMatrix(columns, depth), true).data;
        }
        DMatrixRMaj right = arranged(other, DenseArray.join(inner, otherOuter)).asMatrix(depth, columns);
        int side = (int) Math.sqrt(columns);
        if (side > 2
                && side * side == columns
                && rows >= MIN_ROWS_FOR_HALVING
                && BatchedMatrices.areSymmetric(right, side)) {
            DenseArray triangles = PackedMatrices.pack(right.data, side).triangles();
            double[] products = Products.repeated(left, transposed, triangles.asMatrix(depth, triangles.sizes[1])).data;
            return PackedMatrices.of(DenseArray.wrap(new int[] {rows, triangles.sizes[1]}, products))
                    .unpack()
                    .cells;
        }
        return Products.repeated(left, transposed, right).data;
    }

    private DenseArray arranged(Operand operand, int[] order) {
        return Arrays.equals(operand.labels, order) ? operand.array : byLoops(operand, Operand.ONE, order).array;
    }
}
