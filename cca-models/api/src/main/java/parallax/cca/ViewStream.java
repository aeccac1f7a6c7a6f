package parallax.cca;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import parallax.Progress;

/** Views with too many rows to hold, which can be read from the start as often as a fit needs. */
public interface ViewStream {
    /** Returns the views' names and features. */
    List<ViewLayout> layouts();

    /** Passes on all rows in order, in blocks that have this many, apart from the last. No cell may be missing. */
    void forEach(int rows, Consumer<Views> action, Progress progress);

    /** Passes on all rows in order, in blocks of a megabyte or so. */
    default void forEach(Consumer<Views> action, Progress progress) {
        forEach(ViewLayout.rowsPerBlock(ViewLayout.totalWidth(layouts())), action, progress);
    }

    /** Returns a stream of views that are in memory. */
    static ViewStream of(Views views) {
        return new ViewStream() {
            @Override
            public List<ViewLayout> layouts() {
                return ViewLayout.of(views);
            }

            @Override
            public void forEach(int rows, Consumer<Views> action, Progress progress) {
                for (long from = 0; from < views.samples(); from += rows) {
                    int to = (int) Math.min(views.samples(), from + rows);
                    action.accept(views.select(IntStream.range((int) from, to).toArray()));
                    progress.report(to, views.samples());
                }
            }
        };
    }
}
