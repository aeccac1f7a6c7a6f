package parallax.inference.internal.einsum;

import java.util.ArrayList;
import java.util.List;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;

/** The one nest of loops behind every sum, product and rearrangement that is not a matrix product. */
public final class Loops {
    private static final int MIN_PARALLEL_CELLS = 300_000;

    private final double[] out;
    private final double[] a;
    private final double[] b;
    private final double scale;
    private final List<Level> levels = new ArrayList<>();

    private record Level(int size, int outStride, int aStride, int bStride) {
        boolean continuesInto(Level inner) {
            return outStride == inner.outStride * inner.size
                    && aStride == inner.aStride * inner.size
                    && bStride == inner.bStride * inner.size;
        }
    }

    private Loops(Operand out, Operand a, Operand b) {
        this.out = out.array.cells;
        this.a = a.array.cells;
        this.b = b.array.cells;
        scale = a.scale * b.scale;
        // The largest array is walked in the order in which it is stored.
        Operand input = this.a.length >= this.b.length ? a : b;
        Operand largest = this.out.length > input.array.cells.length ? out : input;
        long seen = largest.mask;
        for (Operand other : List.of(out, a, b)) {
            nest(other.labelsAmong(~seen), other, out, a, b);
            seen |= other.mask;
        }
        nest(largest.labelsAmong(-1), largest, out, a, b);
    }

    /** Adds a times b to {@code out}, summing along the labels that it lacks and repeating along those that they lack. */
    public static void add(Operand out, Operand a, Operand b) {
        Loops loops = new Loops(out, a, b);
        if (loops.levels.isEmpty()) {
            loops.levels.add(new Level(1, 0, 0, 0));
        }
        loops.runOutermost();
    }

    /** Threads divide only a level that is not summed, so each cell's sum keeps its order. */
    private void runOutermost() {
        Level outermost = levels.get(0);
        long cells = 1;
        for (Level level : levels) {
            cells *= level.size;
        }
        if (outermost.outStride == 0 || cells < MIN_PARALLEL_CELLS) {
            run(outermost, 0, 0, 0, 0);
            return;
        }
        Parallel.split(
                outermost.size,
                cells,
                (from, to) -> run(
                        new Level(to - from, outermost.outStride, outermost.aStride, outermost.bStride),
                        0,
                        from * outermost.outStride,
                        from * outermost.aStride,
                        from * outermost.bStride));
    }

    private void nest(int[] labels, Operand sized, Operand outer, Operand left, Operand right) {
        for (int label : labels) {
            Level level = new Level(sized.size(label), outer.stride(label), left.stride(label), right.stride(label));
            int last = levels.size() - 1;
            if (last >= 0 && levels.get(last).continuesInto(level)) {
                levels.set(
                        last,
                        new Level(levels.get(last).size * level.size, level.outStride, level.aStride, level.bStride));
            } else {
                levels.add(level);
            }
        }
    }

    private void run(Level level, int depth, int outAt, int aAt, int bAt) {
        if (depth == levels.size() - 1) {
            line(level, outAt, aAt, bAt);
            return;
        }
        Level inner = levels.get(depth + 1);
        for (int i = 0; i < level.size; i++) {
            run(inner, depth + 1, outAt + i * level.outStride, aAt + i * level.aStride, bAt + i * level.bStride);
        }
    }

    private void line(Level level, int outAt, int aAt, int bAt) {
        if (level.outStride == 0 && level.aStride == 1 && level.bStride == 1) {
            out[outAt] += scale * Vectors.dot(a, aAt, b, bAt, level.size);
        } else if (level.outStride == 1 && level.aStride == 1 && level.bStride == 0 && level.size > 0) {
            Vectors.addScaled(scale * b[bAt], a, aAt, out, outAt, level.size);
        } else if (level.outStride == 1 && level.aStride == 0 && level.bStride == 1 && level.size > 0) {
            Vectors.addScaled(scale * a[aAt], b, bAt, out, outAt, level.size);
        } else {
            for (int i = 0; i < level.size; i++) {
                out[outAt + i * level.outStride] += scale * a[aAt + i * level.aStride] * b[bAt + i * level.bStride];
            }
        }
    }
}
