package parallax.tables.internal.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import parallax.BadInputException;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.DialectSniffer.Line;
import parallax.tables.internal.csv.TableSchema.Role;

/**
 * Assigns each column its role: ids, values or ignored. Views and tables of text follow the same rules, except that text
 * can be a value only in the latter. A column that could be either ids or values is refused.
 */
final class ColumnRoles {
    /** In fewer rows, distinct cells are no evidence of ids. */
    private static final int MIN_ROWS = 5;
    /** In fewer rows, a measured integer is often distinct by chance. */
    private static final int MIN_ROWS_FOR_ANY_INTEGER = 20;

    private static final int MAX_COMPARED_COLUMNS = 48;
    /** The names that pandas and readr give to a row index that was saved, read and saved again. */
    private static final Pattern SAVED_INDEX = Pattern.compile("|(?i:index|level_0|unnamed: [\\d.]+)|\\.\\.\\.\\d+");
    /** Names of a row index that a feature may have too. R's read.csv calls an unnamed column X. */
    private static final Pattern COUNTER = Pattern.compile("X(\\.\\d+)?|#|(?i:row|no\\.?|nr\\.?|obs)");

    private final TableOptions options;
    private final boolean hasHeader;
    private final boolean allowsText;
    private final int rowCount;
    private final List<Role> roles = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    /** The columns that may hold ids: neither dropped, nor declared as features, nor spacers. */
    private final List<ColumnProfile> candidates = new ArrayList<>();
    /** The leading candidates that number the rows. */
    private final List<ColumnProfile> rowIndexes;
    /** The candidates after those. */
    private final List<ColumnProfile> others;

    /**
     * Assigns the roles.
     *
     * @param columns every column of the file
     * @param margin the number of empty columns to the left of the table
     */
    ColumnRoles(List<ColumnProfile> columns, int margin, boolean hasHeader, boolean allowsText, TableOptions options) {
        this.options = options;
        this.hasHeader = hasHeader;
        this.allowsText = allowsText;
        rowCount = columns.isEmpty() ? 0 : columns.get(0).rows().size();
        options.dropColumns().forEach(name -> findColumn(columns, name, "`dropColumns`"));
        options.featureColumns().forEach(name -> findColumn(columns, name, "`featureColumns`"));
        for (ColumnProfile column : columns) {
            boolean isSpacer = column.index() < margin || (column.index() > margin && isUnnamed(column));
            boolean isDropped = options.dropColumns().contains(column.name());
            roles.add(isSpacer ? Role.SPACER : isDropped || isUnnamed(column) ? Role.IGNORED : Role.VALUE);
            if (!isSpacer && !isDropped && !options.featureColumns().contains(column.name())) {
                candidates.add(column);
            }
        }
        rowIndexes = candidates.stream().takeWhile(this::isRowIndex).toList();
        others = candidates.subList(rowIndexes.size(), candidates.size());
        if (options.idColumn().isPresent()) {
            assignIds(findColumn(columns, options.idColumn().get(), "`idColumn`"));
        } else if (!candidates.isEmpty() && options.ids().orElse(true)) {
            (options.ids().isPresent() ? Optional.of(candidates.get(0)) : inferIdColumn()).ifPresent(this::assignIds);
        }
        if (!allowsText && options.ids().orElse(true)) {
            checkFeatures();
        }
    }

    List<Role> roles() {
        return List.copyOf(roles);
    }

    /** Whether the ids are a row index, for lack of any other. */
    boolean usesRowIndex() {
        return options.ids().isEmpty()
                && !rowIndexes.isEmpty()
                && roles.get(rowIndexes.get(0).index()) == Role.ID;
    }

    /** Returns what was inferred, in words that follow the file's name. */
    List<String> notes() {
        return List.copyOf(notes);
    }

    private Optional<ColumnProfile> inferIdColumn() {
        ColumnProfile first = candidates.get(0);
        boolean firstHasIds = rowIndexes.isEmpty() && isIdByNameOrText(first);
        if (firstHasIds && first.isMostlyDistinct() && (rowCount >= MIN_ROWS || hasIdName(first) || isUnnamed(first))) {
            return Optional.of(first);
        }
        Optional<ColumnProfile> named = others.stream()
                .filter(column -> ColumnNames.isSampleId(column.name()))
                .filter(column -> !column.isMeasurement() && column.isMostlyDistinct())
                .findFirst()
                .or(this::findTextAfterRowIndex);
        if (named.isPresent()) {
            if (!named.get().name().equalsIgnoreCase("id")) {
                notes.add("its ids are taken from " + named.get().describe()
                        + ". To choose another column, set `idColumn`.");
            }
            return named;
        }
        if (firstHasIds) {
            return hasIdName(first) || isUnnamed(first) || first.isMostlyDistinct()
                    ? Optional.of(first)
                    : rejectCategory(first);
        }
        if (rowIndexes.isEmpty() && allowsText) {
            // The join with the views verifies this choice: other integers would not match their ids.
            boolean hasIntegerIds =
                    first.isDigitsOrText() && first.isMostlyDistinct() && !ColumnNames.isQuantity(first.name());
            if (hasIntegerIds) {
                notes.add(
                        "its ids are taken from " + first.describe() + ". If that column holds values, set `no-ids`.");
            }
            return hasIntegerIds ? Optional.of(first) : Optional.empty();
        }
        requireNoUnnamedIds();
        if (rowIndexes.isEmpty()) {
            requireNoCoordinateList();
            return Optional.empty();
        }
        if (first.isCounter()) {
            notes.add("its ids are the row numbers in " + first.describe() + ", so its rows are matched by position.");
        }
        return Optional.of(first);
    }

    /** Whether the first column presents itself as ids: by text, by the lack of a name, or by a name that its cells agree with. */
    private boolean isIdByNameOrText(ColumnProfile first) {
        if (first.isText() || isUnnamed(first)) {
            return true;
        }
        if (!hasIdName(first) || !first.isMeasurement()) {
            return hasIdName(first);
        }
        if (ColumnNames.isIdentifier(first.name()) || (rowCount >= MIN_ROWS && first.isDottedCode())) {
            throw new BadInputException(
                    first.describeStart() + " has the name of an id column, but fractional or negative"
                            + " values. If they are ids, set `ids`; if they are a feature, set `featureColumns`.");
        }
        notes.add(first.describe()
                + " has fractional or negative values, so it is read as a feature. If it holds ids, set `ids`.");
        return false;
    }

    private Optional<ColumnProfile> findTextAfterRowIndex() {
        return others.stream()
                .limit(rowIndexes.isEmpty() ? 0 : allowsText ? 1 : MAX_COMPARED_COLUMNS)
                .filter(column -> column.isText()
                        && (allowsText ? rowCount >= MIN_ROWS && column.isDistinct() : column.isMostlyDistinct()))
                .findFirst();
    }

    /** A first column of repeated text is a category, which a view cannot hold. */
    private Optional<ColumnProfile> rejectCategory(ColumnProfile first) {
        if (!allowsText) {
            throw new BadInputException(
                    first.describeStart() + " starts a column of text with only " + first.countDistinct()
                            + " distinct values in the first " + rowCount
                            + " rows, so it is neither ids nor a feature. Give every row"
                            + " an id of its own, or omit the column with `dropColumns`.");
        }
        return Optional.empty();
    }

    /** Without ids, or with row numbers alone, a column of distinct integers may be the real ids. */
    private void requireNoUnnamedIds() {
        ColumnProfile first = candidates.get(0);
        boolean isFirstAmbiguous = !allowsText
                && !isUnnamed(first)
                && !hasIdName(first)
                && !(hasHeader && SAVED_INDEX.matcher(first.name()).matches())
                && roles.subList(0, first.index()).stream().noneMatch(Role.VALUE::equals)
                && first.isDigitsOrText()
                && first.isMostlyDistinct()
                && first.rows().get(0).extent() > first.index() + 1;
        if (isFirstAmbiguous) {
            throw new BadInputException(first.describeStart()
                    + " starts a column of distinct whole numbers, which may be ids or a feature. If they are ids, name the column"
                    + " \"id\" or set `ids`; if not, set `no-ids`.");
        }
        boolean followsRowNumbers = !allowsText && !rowIndexes.isEmpty() && first.isCounter();
        Optional<ColumnProfile> ambiguous = others.stream()
                .limit(followsRowNumbers && others.size() > 1 ? 1 : 0)
                .filter(column -> column.isInteger() && !ColumnNames.isQuantity(column.name()))
                .filter(column -> column.isFixedWidthCode()
                        ? column.isMostlyDistinct()
                        : rowCount >= MIN_ROWS && column.isDistinct())
                .findFirst()
                .or(() -> findIdLikeColumn(others));
        if (ambiguous.isPresent()) {
            throw new BadInputException(ambiguous.get().describeStart()
                    + " starts a column of distinct whole numbers, which may be ids or a feature. If they are ids, "
                    + (hasHeader ? "set `idColumn`" : "move them to the first column") + "; if not, set "
                    + (rowIndexes.isEmpty()
                            ? "`no-ids`."
                            : "`ids` to use the row numbers in " + first.describe() + "."));
        }
    }

    /** Finds distinct integers that are unlike measurements. Among counts, that takes more evidence than among fractions. */
    private Optional<ColumnProfile> findIdLikeColumn(List<ColumnProfile> columns) {
        if (rowCount < MIN_ROWS || columns.size() < 2) {
            return Optional.empty();
        }
        List<ColumnProfile> compared = columns.subList(0, Math.min(columns.size(), MAX_COMPARED_COLUMNS));
        boolean amongFractions =
                2 * compared.stream().filter(ColumnProfile::isMeasurement).count() >= compared.size();
        boolean hasManyRows = rowCount >= MIN_ROWS_FOR_ANY_INTEGER;
        if (!amongFractions && !hasManyRows) {
            return Optional.empty();
        }
        return columns.stream()
                .filter(column -> column.isInteger() && column.isDistinct() && !ColumnNames.isQuantity(column.name()))
                .filter(column -> (amongFractions && hasManyRows) || column.isFixedWidthCode() || column.isCounter())
                .findFirst();
    }

    /** A sparse matrix saved as (row, column, value) has unique index pairs, sorted by one index. */
    private void requireNoCoordinateList() {
        if (others.size() != 3 || rowCount < MIN_ROWS_FOR_ANY_INTEGER) {
            return;
        }
        // The first line may hold the matrix's dimensions.
        List<Line> entries = others.get(0).rows().subList(1, rowCount);
        ColumnProfile row = new ColumnProfile(others.get(0).index(), "", entries);
        ColumnProfile column = new ColumnProfile(others.get(1).index(), "", entries);
        long pairCount = entries.stream()
                .map(entry -> List.of(entry.cell(row.index()), entry.cell(column.index())))
                .distinct()
                .count();
        if (row.isInteger()
                && column.isInteger()
                && pairCount == entries.size()
                && ((row.isNonDecreasing() && !row.isMostlyDistinct())
                        || (column.isNonDecreasing() && !column.isMostlyDistinct()))) {
            throw new BadInputException(
                    "its three columns may be the row index, column index and value of a sparse matrix. If so,"
                            + " give it the header sample, feature, value and a line for each zero too; if they are features, set `no-ids`.");
        }
    }

    /** Other row indexes and copies of the ids carry no information. */
    private void assignIds(ColumnProfile ids) {
        for (ColumnProfile column : candidates) {
            if (roles.get(column.index()) == Role.VALUE
                    && column.index() != ids.index()
                    && (rowIndexes.contains(column)
                            || (column.hasCellsOf(ids) && (column.isText() || hasIdName(column))))) {
                roles.set(column.index(), Role.IGNORED);
                notes.add(column.describe() + " holds row numbers or a copy of the ids, and is not used.");
            }
        }
        roles.set(ids.index(), Role.ID);
    }

    /** A second identifier must not be fitted as a feature. */
    private void checkFeatures() {
        List<ColumnProfile> features = candidates.stream()
                .filter(column -> roles.get(column.index()) == Role.VALUE)
                .toList();
        for (ColumnProfile column : features) {
            if (ColumnNames.isSampleId(column.name()) && column.isInteger() && !column.isBinary()) {
                throw new BadInputException(
                        column.describeStart() + " has the name of an id column and holds whole numbers,"
                                + " but would be fitted as a feature. If it holds the ids, set `idColumn`; to omit it, set"
                                + " `dropColumns`; to fit it, set `featureColumns`.");
            }
        }
        if (hasHeader && options.ids().isEmpty()) {
            findIdLikeColumn(features)
                    .filter(column -> column.isCounter() || column.isFixedWidthCode())
                    .ifPresent(
                            column -> notes.add(
                                    column.describe()
                                            + " holds distinct whole numbers, and is read as a feature. To omit it, set `dropColumns`."));
        }
    }

    private boolean isRowIndex(ColumnProfile column) {
        return hasHeader
                && ((SAVED_INDEX.matcher(column.name()).matches() && column.isInteger())
                        || (COUNTER.matcher(column.name()).matches() && column.isCounter()));
    }

    private boolean isUnnamed(ColumnProfile column) {
        return hasHeader && column.name().isEmpty();
    }

    private static boolean hasIdName(ColumnProfile column) {
        return HeaderSearch.ID_NAME.matcher(column.name()).matches() || ColumnNames.isSampleId(column.name());
    }

    private static ColumnProfile findColumn(List<ColumnProfile> columns, String name, String option) {
        List<String> names = columns.stream()
                .map(ColumnProfile::name)
                .filter(cell -> !cell.isEmpty())
                .toList();
        return columns.stream()
                .filter(column -> !name.isEmpty() && column.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("it has no column " + Names.quoted(name)
                        + (names.isEmpty() ? ", because it has no header" : " among " + Names.quoteFirst(names))
                        + ". Correct " + option + ", or set it for other files only."));
    }
}
