package parallax.tables;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import parallax.BadInputException;

/**
 * What the user says about a table. Whatever is left empty is worked out from the file's first lines, and a file that
 * leaves it ambiguous is refused.
 *
 * @param encoding how the bytes are text
 * @param transposed whether features are in rows, which is never guessed
 * @param header whether a line names the columns
 * @param ids whether a column names the rows
 * @param decimalMark a point or a comma
 * @param idColumn the name of the id column; with {@code ids} true and no name, it is the first column
 * @param dropColumns the columns that are not read
 * @param featureColumns the columns that hold values although their names or cells suggest ids
 * @param totalsAsSamples whether an id such as "Total" or "Mean" is that of a sample
 * @param sheet the sheet of a workbook
 * @param layers by view, the matrix of an AnnData or MuData file; the empty key applies to all other views
 */
public record TableOptions(
        Charset encoding,
        boolean transposed,
        Optional<Boolean> header,
        Optional<Boolean> ids,
        Optional<Character> decimalMark,
        Optional<String> idColumn,
        List<String> dropColumns,
        List<String> featureColumns,
        boolean totalsAsSamples,
        Optional<String> sheet,
        Map<String, String> layers) {
    /** UTF-8, with samples in rows. */
    public static final TableOptions DEFAULT = new TableOptions(
            StandardCharsets.UTF_8,
            false,
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            List.of(),
            List.of(),
            false,
            Optional.empty(),
            Map.of());

    /** Checks the decimal mark, and copies the lists. */
    public TableOptions {
        if (decimalMark.filter(mark -> mark != '.' && mark != ',').isPresent()) {
            throw new BadInputException("The decimal mark is a point or a comma, not \"" + decimalMark.get() + "\".");
        }
        dropColumns = List.copyOf(dropColumns);
        featureColumns = List.copyOf(featureColumns);
        layers = Map.copyOf(layers);
    }

    /** Returns these options with another encoding. */
    public TableOptions withEncoding(Charset charset) {
        return modify(copy -> copy.encoding = charset);
    }

    /** Returns these options with features in rows. */
    public TableOptions withFeaturesInRows() {
        return modify(copy -> copy.transposed = true);
    }

    /** Returns these options with or without a header. */
    public TableOptions withHeader(boolean present) {
        return modify(copy -> copy.header = Optional.of(present));
    }

    /** Returns these options with ids in the first column, or with no ids. */
    public TableOptions withIds(boolean present) {
        return modify(copy -> {
            copy.ids = Optional.of(present);
            copy.idColumn = Optional.empty();
        });
    }

    /** Returns these options with ids in the column of this name. */
    public TableOptions withIdColumn(String name) {
        return modify(copy -> {
            copy.ids = Optional.of(true);
            copy.idColumn = Optional.of(name);
        });
    }

    /** Returns these options with a decimal point or comma. The other one may then group thousands. */
    public TableOptions withDecimalMark(char mark) {
        return modify(copy -> copy.decimalMark = Optional.of(mark));
    }

    /** Returns these options with columns that are not read. */
    public TableOptions withDropColumns(List<String> names) {
        return modify(copy -> copy.dropColumns = names);
    }

    /** Returns these options with columns that hold values although their names or cells suggest ids. */
    public TableOptions withFeatureColumns(List<String> names) {
        return modify(copy -> copy.featureColumns = names);
    }

    /** Returns these options with ids such as "Total" and "Mean" read as those of samples. */
    public TableOptions withTotalsAsSamples() {
        return modify(copy -> copy.totalsAsSamples = true);
    }

    /** Returns these options with the sheet of a workbook. */
    public TableOptions withSheet(String name) {
        return modify(copy -> copy.sheet = Optional.of(name));
    }

    /** Returns these options with the matrix of an AnnData or MuData file: "X", "raw" or the name of a layer. */
    public TableOptions withLayer(String layer) {
        return withLayer("", layer);
    }

    /** Does the same for one view, such as a modality of a MuData file. */
    public TableOptions withLayer(String view, String layer) {
        return modify(copy -> copy.layers.put(view, layer));
    }

    private TableOptions modify(Consumer<MutableCopy> change) {
        MutableCopy copy = new MutableCopy();
        change.accept(copy);
        return new TableOptions(
                copy.encoding,
                copy.transposed,
                copy.header,
                copy.ids,
                copy.decimalMark,
                copy.idColumn,
                copy.dropColumns,
                copy.featureColumns,
                copy.totalsAsSamples,
                copy.sheet,
                copy.layers);
    }

    private final class MutableCopy {
        Charset encoding = encoding();
        boolean transposed = transposed();
        Optional<Boolean> header = header();
        Optional<Boolean> ids = ids();
        Optional<Character> decimalMark = decimalMark();
        Optional<String> idColumn = idColumn();
        List<String> dropColumns = dropColumns();
        List<String> featureColumns = featureColumns();
        boolean totalsAsSamples = totalsAsSamples();
        Optional<String> sheet = sheet();
        Map<String, String> layers = new HashMap<>(layers());
    }
}
