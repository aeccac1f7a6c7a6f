package parallax.data;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import parallax.BadInputException;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.ColumnAmbiguities;
import parallax.tables.internal.csv.ColumnNames;
import parallax.tables.internal.csv.TextColumn;

/** A column of a text table. It is parsed only when a model uses it, so a fault in any other column is harmless. */
record CsvVariable(Path file, TextColumn column) implements Variable {
    @Override
    public List<Integer> getSizes() {
        return List.of(column.cells().size());
    }

    @Override
    public double[] parseNumbers() {
        return parseNumbers(" If the column holds categories, use its levels and index.");
    }

    @Override
    public List<String> parseLevels(boolean asText, boolean exact) {
        List<String> levels = asText ? column.parseLevels() : column.parseCodes();
        if (!exact) {
            refuse(ColumnAmbiguities.findSpellingConflict(levels, column.lines()::get));
        }
        return levels;
    }

    @Override
    public boolean isText() {
        return column.isText();
    }

    @Override
    public boolean inferCategorical() {
        boolean isBatch = ColumnNames.isBatch(column.name());
        if (isText()) {
            refuse(isBatch ? Optional.empty() : ColumnAmbiguities.findTextAmbiguity(column.parseLevels()));
            return true;
        }
        double[] numbers = parseNumbers(TextColumn.CATEGORICAL_REMEDY);
        if (isBatch && ColumnAmbiguities.areIntegers(numbers)) {
            return true;
        }
        refuse(ColumnAmbiguities.findCodeAmbiguity(column.name(), column.cells(), numbers));
        return false;
    }

    @Override
    public String describe() {
        return file + ": " + column.describe();
    }

    @Override
    public String describeCell(int cell) {
        return file + ": " + column.describeCell(cell);
    }

    private double[] parseNumbers(String remedy) {
        return FileErrors.withFileName(file, () -> column.parseNumbers(remedy));
    }

    private void refuse(Optional<String> ambiguity) {
        if (ambiguity.isPresent()) {
            throw new BadInputException(describe() + " " + ambiguity.get());
        }
    }
}
