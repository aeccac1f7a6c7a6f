package parallax.cca.io;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.ColumnAmbiguities;
import parallax.tables.internal.csv.ColumnNames;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.csv.TextColumn;
import parallax.tables.internal.csv.TextTable;

/**
 * Reads labels, confounds or blocks: a table whose columns hold numbers or categories, normally with a header and ids. A
 * column that can be read in two ways is {@linkplain SampleTable#withAmbiguity marked}, and refused where the choice
 * changes a result.
 */
public final class SampleTableReader {
    private final TableFormat format;
    private final Predicate<String> selected;
    private final Predicate<String> categorical;
    private final Predicate<String> numeric;
    private final Predicate<String> exactLevels;
    private final boolean lenient;

    private SampleTableReader(
            TableFormat format,
            Predicate<String> selected,
            Predicate<String> categorical,
            Predicate<String> numeric,
            Predicate<String> exactLevels,
            boolean lenient) {
        this.format = format;
        this.selected = selected;
        this.categorical = categorical;
        this.numeric = numeric;
        this.exactLevels = exactLevels;
        this.lenient = lenient;
    }

    /**
     * Returns a reader of every column. One whose cells are all numbers is numeric, unless they are integers under a name
     * such as "site" or "batch_id".
     */
    public static SampleTableReader of(TableFormat format) {
        return new SampleTableReader(format, name -> true, name -> false, name -> false, name -> false, false);
    }

    /** Reads only the columns that pass this test. */
    public SampleTableReader columns(Predicate<String> test) {
        return new SampleTableReader(format, test, categorical, numeric, exactLevels, lenient);
    }

    /** Takes these columns as categories even if they hold numbers, as the codes of studies or hospitals may. */
    public SampleTableReader categorical(Predicate<String> test) {
        return new SampleTableReader(format, selected, test, numeric, exactLevels, lenient);
    }

    /** Takes these columns as numbers even if their names or values suggest category codes. */
    public SampleTableReader numeric(Predicate<String> test) {
        return new SampleTableReader(format, selected, categorical, test, exactLevels, lenient);
    }

    /** In these columns, levels that differ only in case, accents or spacing are distinct, as genotypes Aa and aa are. */
    public SampleTableReader exactLevels(Predicate<String> test) {
        return new SampleTableReader(format, selected, categorical, numeric, test, lenient);
    }

    /** Takes a column of numbers with some text as categories, as suits labels. Otherwise the text is an error. */
    public SampleTableReader lenient() {
        return new SampleTableReader(format, selected, categorical, numeric, exactLevels, true);
    }

    /** Reads a file. */
    public SampleTable read(Path file) {
        return read(file, note -> {});
    }

    /** Reads a file, and passes what was inferred about it to {@code notes}, in words that follow the file's name. */
    public SampleTable read(Path file, Consumer<String> notes) {
        return FileErrors.withFileName(file, () -> {
            TextTable text = TextTable.read(file, format.options(), selected);
            text.notes().forEach(notes);
            SampleTable table =
                    text.ids().map(SampleTable::of).orElseGet(() -> SampleTable.withoutIds(text.rowCount()));
            for (TextColumn column : text.columns()) {
                table = addColumn(table, column, notes);
            }
            return table;
        });
    }

    private SampleTable addColumn(SampleTable table, TextColumn column, Consumer<String> notes) {
        String name = column.name();
        if (categorical.test(name) && numeric.test(name)) {
            throw new BadInputException(column.describe() + " is listed in both `categorical` and `numeric`.");
        }
        double[] values = categorical.test(name) ? null : parseNumbers(column);
        if (values == null) {
            return addCategories(table, column, column.parseLevels(), notes);
        }
        SampleTable extended = table.withNumbers(name, values);
        if (numeric.test(name)) {
            return extended;
        }
        boolean areIntegers = ColumnAmbiguities.areIntegers(values);
        int levelCount = ColumnAmbiguities.findDistinct(values).length;
        // The type of a label changes no result, and neither does that of a column with two values.
        Consumer<String> typeNotes = lenient || levelCount <= 2 ? note -> {} : notes;
        if (areIntegers && ColumnNames.isBatch(name)) {
            typeNotes.accept(column.describe() + " is read as " + levelCount
                    + " categories, because of its name. For a linear effect, list it in `numeric`.");
            return addCategories(table, column, column.parseCodes(), notes);
        }
        Optional<String> ambiguity =
                lenient ? Optional.empty() : ColumnAmbiguities.findCodeAmbiguity(name, column.cells(), values);
        if (ambiguity.isEmpty() && (areIntegers ? !ColumnNames.isQuantity(name) : ColumnNames.suggestsCodes(name))) {
            typeNotes.accept(
                    column.describe() + " is read as a number. For an effect per level, list it in `categorical`.");
        }
        return markAmbiguity(extended, column, ambiguity);
    }

    private SampleTable addCategories(
            SampleTable table, TextColumn column, List<String> cells, Consumer<String> notes) {
        SampleTable extended = table.withCategories(column.name(), cells);
        List<String> levels = extended.categories(column.name());
        Optional<String> conflict = exactLevels.test(column.name())
                ? Optional.empty()
                : ColumnAmbiguities.findSpellingConflict(levels, column.lines()::get);
        if (conflict.isEmpty() && !lenient && !categorical.test(column.name())) {
            ColumnAmbiguities.findSingletonLevel(levels)
                    .ifPresent(row -> notes.accept(column.describeCell(row)
                            + " holds " + Names.quoted(levels.get(row))
                            + ", a level that no other sample has. Check its spelling."));
        }
        boolean isInferredText = !lenient && !categorical.test(column.name()) && !ColumnNames.isBatch(column.name());
        return markAmbiguity(
                extended,
                column,
                conflict.or(() -> isInferredText ? ColumnAmbiguities.findTextAmbiguity(levels) : Optional.empty()));
    }

    private static SampleTable markAmbiguity(SampleTable table, TextColumn column, Optional<String> reason) {
        return reason.map(text -> table.withAmbiguity(column.name(), text)).orElse(table);
    }

    /** Returns null for categories. */
    private double @Nullable [] parseNumbers(TextColumn column) {
        if (numeric.test(column.name())) {
            return column.parseNumbers("");
        }
        try {
            return column.isText() ? null : column.parseNumbers(TextColumn.CATEGORICAL_REMEDY);
        } catch (BadInputException notNumeric) {
            if (lenient) {
                return null;
            }
            throw notNumeric;
        }
    }
}
