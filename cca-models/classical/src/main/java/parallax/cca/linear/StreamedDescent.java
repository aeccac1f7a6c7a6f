package parallax.cca.linear;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.ViewLayout;
import parallax.cca.ViewStream;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Heap;

/** {@link MomentumDescent} on a stream, whose rows are shuffled within blocks that fit in memory. */
final class StreamedDescent {
    private static final int SHUFFLED_CELLS = 1 << 20;

    /** The block, its reader's next one, and their copies on the way. */
    private static final int BLOCKS_ALIVE = 5;

    private final FitContext context;
    private final ViewStream stream;
    private final int batchSize;
    private final int blockRows;
    private final MomentumDescent descent;

    StreamedDescent(FitContext context, ViewStream stream, int requestedBatchSize) {
        this.context = context;
        this.stream = stream;
        int width = ViewLayout.totalWidth(stream.layouts());
        batchSize = (int) Math.min(requestedBatchSize, context.count());
        blockRows = batchSize * Math.max(1, SHUFFLED_CELLS / width / batchSize);
        Heap.require(
                (double) BLOCKS_ALIVE * blockRows * width,
                "A batch of " + batchSize + " rows",
                "Lower " + StochasticEyCca.BATCH_SIZE + ".");
        descent = new MomentumDescent(context, Problem.ofVariances(context), false);
    }

    /** Returns weights that span the solution. */
    Solution solve() {
        return descent.solve(() -> stream.forEach(blockRows, this::descend, Progress.NONE));
    }

    /** Returns all views' scores on a block, side by side. */
    DMatrixRMaj scores(Views block, Solution solution) {
        return CommonOps_DDRM.concatColumnsMulti(
                Problem.ofBlock(context, block).scores(solution.weights()).toArray(DMatrixRMaj[]::new));
    }

    /** A last block that is shorter than a batch would give a wild step, and counts only in the final rotation. */
    private void descend(Views block) {
        descent.take(Problem.ofBlock(context, block), block.samples() / batchSize);
    }
}
