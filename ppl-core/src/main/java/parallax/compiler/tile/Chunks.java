package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;

/**
 * Divides a group's tiles into chunks that can run in parallel. Each chunk has partial sums of its own, which are merged
 * in order. The division depends on shapes alone, so the number of threads never changes a result.
 */
final class Chunks {
    /** The least work in a chunk, as cells times tasks. Waking a thread takes about as long as two such chunks. */
    private static final double MIN_CHUNK_COST = 150_000;

    private static final int MIN_COUNT = 4;
    private static final int MAX_COUNT = 64;

    /** The least work in a chunk for each cell of its partial sums, which one thread must merge. */
    private static final double MIN_COST_PER_PARTIAL_CELL = 50;

    final int count;

    /** The folds that add to what is in memory. */
    final List<Task.Fold> accumulatingFolds = new ArrayList<>();

    /** The results that several chunks write to. */
    private final Map<Value, PartialSum> partialSums = new LinkedHashMap<>();

    private int partialCellCount;

    private record PartialSum(Task.Mode mode, int workStart, int partialStart, int size) {}

    Chunks(LoopGroup group) {
        for (Task.Fold fold : group.listFolds()) {
            if (fold.mode() != Task.Mode.STORE && !group.reducesAcrossLines(fold)) {
                accumulatingFolds.add(fold);
            }
        }
        for (Task.Fold fold : accumulatingFolds) {
            Value result = fold.result();
            if (!writesDisjointTiles(fold, group) && !partialSums.containsKey(result)) {
                int size = result.shape().size();
                partialSums.put(
                        result, new PartialSum(fold.mode(), result.layout().offset(), partialCellCount, size));
                partialCellCount += size;
            }
        }
        double cost = 0;
        for (Step.Loop loop : group.loops) {
            cost += loop.estimateCost();
        }
        double chunkCost = Math.max(MIN_CHUNK_COST, MIN_COST_PER_PARTIAL_CELL * partialCellCount);
        int affordable = (int) Math.min(cost / chunkCost, Math.min(MAX_COUNT, Tile.countTiles(group.axis.size())));
        count = cost < MIN_COUNT * MIN_CHUNK_COST || affordable < 2 ? 1 : Integer.highestOneBit(affordable);
        if (count == 1) {
            partialSums.clear();
            partialCellCount = 0;
        }
    }

    private boolean writesDisjointTiles(Task.Fold fold, LoopGroup group) {
        for (Task.Fold other : accumulatingFolds) {
            if (other.result().equals(fold.result())
                    && !(other.indices().isEmpty() && other.target().equals(fold.target()))) {
                return false;
            }
        }
        return fold.target().stride(group.axis) != 0
                && LoopGroup.countLines(fold.target(), fold.domain().without(group.axis)) == 1;
    }

    /** Whether a fold writes to the partial sums of its chunk, and not to the work area. */
    boolean hasPartialSum(Task.Fold fold) {
        return partialSums.containsKey(fold.result());
    }

    /** The distance from a result's address in the work area to that in a chunk's partial sums. */
    int getDisplacement(Task.Fold fold) {
        PartialSum sum = partialSums.get(fold.result());
        return sum == null ? 0 : sum.partialStart - sum.workStart;
    }

    double[] createPartialSums() {
        return new double[partialCellCount];
    }

    void clear(double[] partial) {
        for (PartialSum sum : partialSums.values()) {
            Arrays.fill(partial, sum.partialStart, sum.partialStart + sum.size, sum.mode.getIdentity());
        }
    }

    void merge(double[] partial, double[] work) {
        for (PartialSum sum : partialSums.values()) {
            for (int cell = 0; cell < sum.size; cell++) {
                double term = partial[sum.partialStart + cell];
                double total = work[sum.workStart + cell];
                work[sum.workStart + cell] = sum.mode == Task.Mode.MAX ? Math.max(total, term) : total + term;
            }
        }
    }
}
