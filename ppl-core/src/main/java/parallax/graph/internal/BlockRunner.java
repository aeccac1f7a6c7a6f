package parallax.graph.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import parallax.numerics.internal.Transfer;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** Runs an operation over every block of arguments that lie in flat arrays, without allocating. */
public final class BlockRunner implements Runnable {
    /**
     * The location of a value.
     *
     * @param memory the array that holds it
     * @param layout its offset and strides in that array
     * @param fixed whether it never changes, so that a single block need be packed only once
     */
    @SuppressWarnings("ArrayRecordComponent") // A reference to shared memory, never compared.
    public record Region(double[] memory, Layout layout, boolean fixed) {}

    private final Port[] changingInputs;
    private final Port output;
    private final Runnable kernel;

    /** Prepares to fill {@code result}, which spans {@code shape}, from {@code args}. The first three parameters are the operation's. */
    public BlockRunner(
            List<Shape> inputBlocks,
            Shape outputBlock,
            BiFunction<double[][], double[], Runnable> binder,
            Shape shape,
            List<Region> args,
            Region result) {
        Shape batch = shape.without(outputBlock);
        double[][] blocks = new double[args.size()][];
        List<Port> changing = new ArrayList<>();
        for (int input = 0; input < blocks.length; input++) {
            Port port = new Port(args.get(input), inputBlocks.get(input), batch);
            blocks[input] = port.block;
            if (args.get(input).fixed() && port.starts.length == 1) {
                port.read(0);
            } else {
                changing.add(port);
            }
        }
        changingInputs = changing.toArray(new Port[0]);
        output = new Port(result, outputBlock, batch);
        kernel = binder.apply(blocks, output.block);
    }

    @Override
    public void run() {
        for (int block = 0; block < output.starts.length; block++) {
            for (Port input : changingInputs) {
                input.read(block);
            }
            kernel.run();
            output.transfer.write(output.block, output.memory, output.starts[block]);
        }
    }

    private static final class Port {
        final double[] memory;
        final int[] starts;
        final Transfer transfer;
        final double[] block;

        Port(Region region, Shape blockShape, Shape batch) {
            memory = region.memory();
            starts = region.layout().positions(batch);
            transfer = new Transfer(blockShape.sizes(), region.layout().strides(blockShape));
            block = new double[blockShape.size()];
        }

        void read(int index) {
            transfer.read(memory, starts[index], block);
        }
    }
}
