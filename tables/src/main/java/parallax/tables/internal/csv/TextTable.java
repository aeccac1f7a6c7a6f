package parallax.tables.internal.csv;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import parallax.tables.TableOptions;

/**
 * A table whose cells are read, but not yet typed.
 *
 * @param ids the id of each row, if a column holds ids
 * @param notes what was inferred about the layout, in words that follow the file's name
 */
public record TextTable(int rowCount, Optional<List<String>> ids, List<TextColumn> columns, List<String> notes) {
    /** Reads the columns whose names pass {@code selected}. */
    public static TextTable read(Path file, TableOptions options, Predicate<String> selected) throws IOException {
        try (TableFile text = TableFile.open(file, "", options)) {
            DialectSniffer dialect = text.sniff(false);
            TextRows rows = new TextRows(text, dialect, options);
            List<Long> lines = new ArrayList<>();
            Map<Integer, TextColumn> columns = new LinkedHashMap<>();
            for (int j = 0; j < rows.names().size(); j++) {
                String name = rows.names().get(j);
                if (selected.test(name)) {
                    columns.put(
                            j,
                            new TextColumn(
                                    name,
                                    rows.fileColumn(j) + 1,
                                    new ArrayList<>(),
                                    lines,
                                    dialect.separator(),
                                    options.decimalMark(),
                                    text.isCategorical(name)));
                }
            }
            RowIds ids = new RowIds();
            while (rows.next()) {
                if (rows.hasIds()) {
                    ids.add(rows.id(), rows.line(), rows.idColumn());
                }
                lines.add(rows.line());
                columns.forEach((j, column) -> column.cells().add(rows.cell(j)));
            }
            return new TextTable(
                    lines.size(),
                    rows.hasIds() ? Optional.of(ids.toList(rows.usesRowIndex())) : Optional.empty(),
                    List.copyOf(columns.values()),
                    Stream.concat(text.getNotes().stream(), rows.notes().stream())
                            .toList());
        }
    }
}
