package parallax.cca.io;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.View;
import parallax.cca.ViewLayout;
import parallax.cca.ViewStream;
import parallax.cca.Views;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.Names;

/**
 * Views that stay in their files, and are read side by side in constant memory. The files must be complete, and must list
 * the same samples in the same order. Ids are compared row by row; repeats are not looked for.
 */
public final class ViewFiles implements ViewStream {
    private static final String SAME_ORDER =
            " Streamed files must list the same samples in the same order: sort them by id and"
                    + " keep the samples that all have, or give Java the memory to hold and join them.";
    private static final int INFLATED_SAMPLE = 1 << 22;

    /** A view's name, and its file with one row for each sample. */
    public record Source(String view, Path path, TableFormat format) {
        /** Returns the view that is named after its file. */
        public static Source of(Path path) {
            return new Source(ViewReader.nameOf(path), path, TableFormat.DEFAULT);
        }
    }

    private final List<Source> sources;
    private final List<ViewLayout> layouts = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private long estimatedRows;

    private ViewFiles(List<Source> sources) {
        this.sources = List.copyOf(sources);
        for (Source source : sources) {
            if (Files.exists(source.path) && !Files.isRegularFile(source.path)) {
                throw new BadInputException(source.path
                        + ": streaming reads a file more than once, so it cannot be a pipe or a directory.");
            }
            try (RowCursor cursor = RowCursor.open(source.path, source.view, source.format)) {
                layouts.add(new ViewLayout(
                        source.view, cursor.columns(), cursor.names().isEmpty() ? null : cursor.names()));
                cursor.notes().forEach(note -> notes.add(source.path + ": " + note));
                long rows = cursor.estimatedRows();
                estimatedRows = Math.max(
                        estimatedRows,
                        rows > 0 ? rows : FileErrors.withFileName(source.path, () -> gzippedLines(source.path)));
            }
        }
    }

    /** Reads the start of each file, to learn its features. */
    public static ViewFiles of(List<Source> sources) {
        if (sources.isEmpty()) {
            throw new BadInputException("There are no views.");
        }
        return new ViewFiles(sources);
    }

    @Override
    public List<ViewLayout> layouts() {
        return List.copyOf(layouts);
    }

    /** Returns what was assumed about the files. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Returns about how many rows there are, judging by the files' sizes. */
    public long estimatedRows() {
        return estimatedRows;
    }

    @Override
    public void forEach(int rows, Consumer<Views> action, Progress progress) {
        forEachWithIds(rows, (block, ids) -> action.accept(block), progress);
    }

    /** The ids stand beside the views, which would refuse those repeats that happen to share a block. */
    void forEachWithIds(int rows, BiConsumer<Views, List<String>> action, Progress progress) {
        List<BlockReader> readers = new ArrayList<>();
        try {
            sources.forEach(source -> readers.add(new BlockReader(source, rows)));
            BlockReader lead =
                    readers.stream().filter(BlockReader::hasIds).findFirst().orElse(readers.get(0));
            for (long done = 0; ; ) {
                Progress.stopIfInterrupted();
                Parallel.forEach(readers.size(), i -> readers.get(i).read());
                for (BlockReader reader : readers) {
                    requireLinedUp(lead, reader, done);
                }
                if (lead.size() == 0) {
                    progress.report(done, done);
                    return;
                }
                List<View> views = IntStream.range(0, readers.size())
                        .mapToObj(i -> readers.get(i).view(layouts.get(i)))
                        .toList();
                action.accept(Views.of(views), lead.ids());
                done += lead.size();
                progress.report(done, Math.max(done, estimatedRows));
            }
        } finally {
            readers.forEach(BlockReader::close);
        }
    }

    private static void requireLinedUp(BlockReader lead, BlockReader other, long before) {
        int shared = Math.min(lead.size(), other.size());
        for (int i = 0; other.hasIds() && i < shared; i++) {
            if (!other.ids().get(i).equals(lead.ids().get(i))) {
                throw new BadInputException(other.describeLocation(i) + " has the id "
                        + Names.quoted(other.ids().get(i)) + ", but " + lead.describeLocation(i) + " has "
                        + Names.quoted(lead.ids().get(i)) + "." + SAME_ORDER);
            }
        }
        if (lead.size() != other.size()) {
            boolean leadEnds = lead.size() == shared;
            throw new BadInputException(
                    (leadEnds ? lead : other).path() + " ends after " + (before + shared) + " rows, but "
                            + (leadEnds ? other : lead).describeLocation(shared) + " has another." + SAME_ORDER);
        }
    }

    private static long gzippedLines(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path);
                GZIPInputStream inflated = new GZIPInputStream(Channels.newInputStream(file))) {
            byte[] start = inflated.readNBytes(INFLATED_SAMPLE);
            long lines = IntStream.range(1, start.length)
                    .filter(i -> start[i] == '\r' || (start[i] == '\n' && start[i - 1] != '\r'))
                    .count();
            return (long) ((double) lines * file.size() / file.position());
        }
    }
}
