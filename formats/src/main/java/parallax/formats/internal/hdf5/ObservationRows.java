package parallax.formats.internal.hdf5;

import io.jhdf.HdfFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.numerics.internal.labels.Labels;
import parallax.tables.TableOptions;
import parallax.tables.internal.format.RowSource;

/** The {@code obs} of an AnnData or MuData file as a table. A modality's columns are named MODALITY:COLUMN, as in MuData. */
final class ObservationRows implements RowSource {
    /** A column, with the index in it of each sample; -1 for a sample that its modality lacks. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record JoinedColumn(DataFrame.Column cells, int[] indices) {}

    private final List<String> ids;
    private final Map<String, JoinedColumn> columns = new LinkedHashMap<>();
    private int nextSample = -1;

    ObservationRows(HdfFile file) {
        DataFrame global = new DataFrame(Nodes.get(file, "obs"));
        ids = global.readIndex();
        addColumns("", global);
        for (String modality : AnnDataFile.listModalities(file)) {
            addColumns(modality + ":", new DataFrame(Nodes.get(file, "mod/" + modality + "/obs")));
        }
        if (columns.isEmpty()) {
            throw new BadInputException("its obs has no columns, so it holds no sample annotations.");
        }
    }

    private void addColumns(String prefix, DataFrame frame) {
        Map<String, Integer> positions = Labels.positions(prefix.isEmpty() ? ids : frame.readIndex());
        int[] indices =
                ids.stream().mapToInt(id -> positions.getOrDefault(id, -1)).toArray();
        for (String name : frame.listColumns()) {
            columns.computeIfAbsent(prefix + name, key -> new JoinedColumn(frame.readColumn(name), indices));
        }
    }

    @Override
    public @Nullable Row readRow() {
        int sample = nextSample++;
        if (sample < 0) {
            List<String> header = new ArrayList<>(Collections.singleton(""));
            header.addAll(columns.keySet());
            return Row.ofHeader(header);
        }
        if (sample >= ids.size()) {
            return null;
        }
        Row row = Row.allocate(sample + 2L, 1 + columns.size());
        row.texts()[0] = ids.get(sample);
        int cell = 1;
        for (JoinedColumn column : columns.values()) {
            int index = column.indices[sample];
            row.texts()[cell] = index < 0 ? "" : column.cells.texts()[index];
            row.numbers()[cell++] = index < 0 ? Double.NaN : column.cells.numbers()[index];
        }
        return row;
    }

    @Override
    public long estimateCellCount() {
        return ids.size() * (1L + columns.size());
    }

    @Override
    public TableOptions applyDefaults(TableOptions options) {
        return (options.ids().isEmpty() ? options.withIds(true) : options).withHeader(true);
    }

    @Override
    public boolean isCategorical(String name) {
        JoinedColumn column = columns.get(name);
        return column != null && column.cells.isCategorical();
    }

    @Override
    public void close() {}
}
