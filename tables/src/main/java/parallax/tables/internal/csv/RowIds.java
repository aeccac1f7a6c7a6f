package parallax.tables.internal.csv;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.BadInputException;
import parallax.numerics.internal.labels.RowIndex;

/** The ids of the rows read so far. */
public final class RowIds {
    private final Map<String, Long> lineOfId = new LinkedHashMap<>();

    public RowIds() {}

    public void add(String id, long line, int column) {
        Long earlier = lineOfId.putIfAbsent(id, line);
        if (id.isEmpty() || earlier != null) {
            throw new BadInputException(
                    "line " + line + ", column " + column
                            + (id.isEmpty()
                                    ? " is empty."
                                    : " repeats the id " + Names.quoted(id) + " of line " + earlier + ".")
                            + " Every row needs an id of its own. If another column holds the ids, set `idColumn`; if none does, set `no-ids`.");
        }
    }

    public List<String> toList(boolean isRowIndex) {
        List<String> ids = List.copyOf(lineOfId.keySet());
        return isRowIndex ? RowIndex.markIfCounter(ids) : ids;
    }
}
