package parallax.compiler.loop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import parallax.tensor.Dim;
import parallax.tensor.Layout;

/**
 * The nesting of one loop: its dimensions from the outermost in, and how many positions of each, called lanes, one pass
 * of the body handles. Lanes share loads and give a sum independent accumulators, which is what makes products fast.
 */
public final class LoopNest {
    private static final int MAX_LANES = 12;
    private static final int TASKS_ACROSS_LANES = 96;
    private static final int MAX_UNROLLED_SIZE = 8;
    private static final int BLOCK = 4;

    private final List<Dim> dims = new ArrayList<>();
    private final int[] lanes;

    public LoopNest(Step.Loop loop) {
        for (Dim dim : loop.domain()) {
            if (dim.size() > 1) {
                dims.add(dim);
            }
        }
        lanes = new int[dims.size()];
        Arrays.fill(lanes, 1);
        int budget = Math.min(MAX_LANES, TASKS_ACROSS_LANES / loop.tasks().size());
        int level = 0;
        while (level < depth() && size(level) <= Math.min(budget, MAX_UNROLLED_SIZE)) {
            lanes[level] = size(level);
            budget /= size(level++);
        }
        if (level < depth() - 1 && reduces(loop)) {
            lanes[depth() - 2] = Math.min(size(depth() - 2), Math.min(budget, BLOCK));
        }
    }

    private static boolean reduces(Step.Loop loop) {
        for (Task task : loop.tasks()) {
            if (task instanceof Task.Fold fold && fold.mode() == Task.Mode.SUM) {
                return true;
            }
        }
        return false;
    }

    public int depth() {
        return dims.size();
    }

    public int size(int level) {
        return dims.get(level).size();
    }

    public int lanes(int level) {
        return lanes[level];
    }

    public int stride(Layout layout, int level) {
        return layout.stride(dims.get(level));
    }

    /** Whether all of a level's positions are handled at once. */
    boolean isUnrolled(int level) {
        return lanes[level] == size(level);
    }

    /** Whether a real loop begins at this level or further in. */
    public boolean loopsFrom(int level) {
        return level < depth() && (!isUnrolled(level) || loopsFrom(level + 1));
    }

    /** How many levels must be entered before an address in this layout is known. */
    public int levelOf(Layout layout) {
        int level = depth();
        while (level > 0 && stride(layout, level - 1) == 0) {
            level--;
        }
        return level;
    }

    /** Whether the nest comes to each address of this layout only once, so that it can assign rather than add. */
    public boolean visitsOnce(Layout layout) {
        for (int level = levelOf(layout) - 1; level >= 0; level--) {
            if (stride(layout, level) == 0 && !isUnrolled(level)) {
                return false;
            }
        }
        return true;
    }
}
