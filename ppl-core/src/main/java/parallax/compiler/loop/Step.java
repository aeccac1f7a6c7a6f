package parallax.compiler.loop;

import java.util.List;
import parallax.tensor.Shape;

/** What becomes one generated method. */
public sealed interface Step permits Step.Loop, Step.Tiled, Task.Call, Task.Repeat {
    /** Tasks that share one pass over {@code domain}, in the order in which they run at each cell. */
    record Loop(Shape domain, List<Task.InLoop> tasks) implements Step {
        /** The cells times the tasks. */
        public double estimateCost() {
            return domain.cells() * tasks.size();
        }
    }

    /** Loops that the subroutine with this index runs tile by tile, and those of their folds that add to memory. */
    record Tiled(int subroutine, List<Task.Fold> accumulatingFolds) implements Step {}
}
