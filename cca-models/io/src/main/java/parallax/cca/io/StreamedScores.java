package parallax.cca.io;

import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.Progress;
import parallax.cca.FittedModel;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.ViewLayout;
import parallax.cca.Views;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Parallel;

/** The second pass of a streamed fit, which writes every row's scores and keeps a few rows to plot. */
final class StreamedScores {
    private static final int MAX_KEPT_ROWS = 5000;
    private static final int MAX_KEPT_CELLS = 1 << 19;

    private final FittedModel model;
    private final ResultFolder results;
    private final List<CsvWriter> writers = new ArrayList<>();
    private final UniformRandomProvider random;
    private final int sampleSize;

    /** By id, a row of each view. */
    private final Map<String, double[][]> kept = new LinkedHashMap<>();

    private long seen;

    private StreamedScores(FittedModel model, ResultFolder results, int width) {
        this.model = model;
        this.results = results;
        random = RandomStreams.of(model.seed());
        sampleSize = Math.max(2, Math.min(MAX_KEPT_ROWS, MAX_KEPT_CELLS / width));
    }

    static Views write(FittedModel model, ViewFiles files, ResultFolder results, Progress progress) throws IOException {
        int width = ViewLayout.totalWidth(files.layouts());
        StreamedScores pass = new StreamedScores(model, results, width);
        try {
            files.forEachWithIds(ViewLayout.rowsPerBlock(width), pass::add, progress);
        } finally {
            for (CsvWriter writer : pass.writers) {
                writer.close();
            }
        }
        if (pass.seen != model.samples()) {
            throw BlockReader.changed("The number of rows");
        }
        return pass.sample(files.layouts());
    }

    private void add(Views block, List<String> ids) {
        Map<String, Table> byName = model.transform(block).tables();
        if (writers.isEmpty()) {
            byName.forEach(this::open);
        }
        List<Table> tables = List.copyOf(byName.values());
        Parallel.forEach(tables.size(), t -> {
            for (int i = 0; i < ids.size(); i++) {
                writers.get(t).writeRecord(TableWriter.cells(ids.get(i), tables.get(t), i));
            }
        });
        for (int i = 0; i < ids.size(); i++, seen++) {
            if (random.nextDouble() * (double) (model.samples() - seen) < sampleSize - kept.size()
                    && kept.size() < sampleSize) {
                kept.put(ids.get(i), row(block, i));
            }
        }
    }

    private void open(String name, Table table) {
        try {
            writers.add(TableWriter.open(TableWriter.header(table), results.stage(name + ".csv")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double[][] row(Views block, int row) {
        double[][] cells = new double[block.size()][];
        for (int i = 0; i < cells.length; i++) {
            View view = block.get(i);
            cells[i] = new double[view.features()];
            Arrays.setAll(cells[i], j -> view.get(row, j));
        }
        return cells;
    }

    private Views sample(List<ViewLayout> layouts) {
        List<View> views = new ArrayList<>();
        for (ViewLayout layout : layouts) {
            double[][] rows =
                    kept.values().stream().map(row -> row[views.size()]).toArray(double[][]::new);
            views.add(View.of(layout.name(), List.copyOf(kept.keySet()), layout.features(), rows));
        }
        return Views.of(views);
    }
}
