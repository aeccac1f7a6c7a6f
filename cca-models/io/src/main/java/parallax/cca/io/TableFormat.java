package parallax.cca.io;

import java.nio.charset.Charset;
import java.util.List;
import parallax.tables.TableOptions;

/** The {@link TableOptions} of a view or a sample table. */
public record TableFormat(TableOptions options) {
    /** UTF-8, with samples in rows. */
    public static final TableFormat DEFAULT = new TableFormat(TableOptions.DEFAULT);

    /** Returns this format with another encoding. */
    public TableFormat withEncoding(Charset charset) {
        return new TableFormat(options.withEncoding(charset));
    }

    /** Returns this format with features in rows. */
    public TableFormat withFeaturesInRows() {
        return new TableFormat(options.withFeaturesInRows());
    }

    /** Returns this format with or without a header. */
    public TableFormat withHeader(boolean present) {
        return new TableFormat(options.withHeader(present));
    }

    /** Returns this format with ids in the first column, or with no ids. */
    public TableFormat withIds(boolean present) {
        return new TableFormat(options.withIds(present));
    }

    /** Returns this format with ids in the column of this name. */
    public TableFormat withIdColumn(String name) {
        return new TableFormat(options.withIdColumn(name));
    }

    /** Returns this format with a decimal point or comma. The other one may then group thousands. */
    public TableFormat withDecimalMark(char mark) {
        return new TableFormat(options.withDecimalMark(mark));
    }

    /** Returns this format with columns that are not read. */
    public TableFormat withDropColumns(List<String> names) {
        return new TableFormat(options.withDropColumns(names));
    }

    /** Returns this format with columns that hold values although their names or cells suggest ids. */
    public TableFormat withFeatureColumns(List<String> names) {
        return new TableFormat(options.withFeatureColumns(names));
    }

    /** Returns this format with ids such as "Total" and "Mean" read as those of samples. */
    public TableFormat withTotalsAsSamples() {
        return new TableFormat(options.withTotalsAsSamples());
    }

    /** Returns this format with the sheet of a workbook. */
    public TableFormat withSheet(String name) {
        return new TableFormat(options.withSheet(name));
    }

    /** Returns this format with the matrix of an AnnData or MuData file: "X", "raw" or the name of a layer. */
    public TableFormat withLayer(String layer) {
        return new TableFormat(options.withLayer(layer));
    }

    /** Does the same for one view, such as a modality of a MuData file. */
    public TableFormat withLayer(String view, String layer) {
        return new TableFormat(options.withLayer(view, layer));
    }
}
