package parallax.formats.internal.excel;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.tables.internal.format.RowSource.Row;

/** Converts a cell to a number or to text. A number keeps all its digits, unless its format makes it a date or a zero-padded code. */
final class CellDecoder {
    private static final int SECONDS_PER_DAY = 86_400;
    private static final LocalDateTime EPOCH_1900 = LocalDateTime.of(1899, 12, 30, 0, 0);
    private static final LocalDateTime EPOCH_1904 = LocalDateTime.of(1904, 1, 1, 0, 0);
    /** Quoted and escaped text, padding, and colours, conditions and locales. */
    private static final Pattern FORMAT_LITERAL = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]");

    private static final Pattern ESCAPED_CHARACTER = Pattern.compile("_x(\\p{XDigit}{4})_");

    /** What a number format implies; {@code minDigitCount} is above 1 for a code such as 007. */
    private record Style(boolean isDate, int minDigitCount) {}

    private final LocalDateTime epoch;
    private final boolean hasPlaceholderResults;
    private final Map<Integer, Style> styles = new HashMap<>();

    /** A workbook that requests recalculation on load was written by a library, which saves 0 or nothing as a formula's result. */
    CellDecoder(boolean usesEpoch1904, boolean recalculatesOnLoad) {
        epoch = usesEpoch1904 ? EPOCH_1904 : EPOCH_1900;
        hasPlaceholderResults = recalculatesOnLoad;
    }

    void decode(Cell cell, Row row) {
        String raw = cell.getRawValue();
        boolean isEmptyText = "".equals(raw) && !hasPlaceholderResults;
        if (cell.getFormula() != null
                && ((cell.getValue() == null && !isEmptyText) || (hasPlaceholderResults && "0".equals(raw)))) {
            throw new BadInputException(
                    "cell " + cell.getAddress()
                            + " holds a formula without a computed result. Open the workbook in a spreadsheet program, and save it.");
        }
        int column = cell.getColumnIndex();
        if (cell.getValue() instanceof BigDecimal) {
            row.numbers()[column] = NumberInput.parseDouble(raw, true);
            row.texts()[column] = formatNumber(row.numbers()[column], cell);
        } else if (cell.getValue() instanceof Boolean flag) {
            row.texts()[column] = flag ? "TRUE" : "FALSE";
        } else {
            row.texts()[column] = unescape(cell.getText());
        }
    }

    private @Nullable String formatNumber(double value, Cell cell) {
        Integer formatId = cell.getDataFormatId();
        if (formatId == null) {
            return null;
        }
        Style style = styles.computeIfAbsent(
                formatId, id -> parseStyle(id, Objects.requireNonNullElse(cell.getDataFormatString(), "")));
        if (style.isDate) {
            LocalDateTime time = epoch.plusSeconds(Math.round(value * SECONDS_PER_DAY));
            return value >= 0 && value < 1
                    ? time.toLocalTime().toString()
                    : time.toLocalTime().equals(LocalTime.MIDNIGHT)
                            ? time.toLocalDate().toString()
                            : time.toString();
        }
        if (style.minDigitCount > 1 && value >= 0 && value == (long) value) {
            String digits = Long.toString((long) value);
            return "0".repeat(Math.max(0, style.minDigitCount - digits.length())) + digits;
        }
        return null;
    }

    /** The built-in date formats have ids alone; those from 27 to 36 and from 50 to 58 are East Asian. */
    private static Style parseStyle(int id, String format) {
        boolean isBuiltInDate = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
        String codes = FORMAT_LITERAL.matcher(format).replaceAll("");
        return new Style(
                (format.isEmpty() && isBuiltInDate) || codes.matches("(?i)(?!standard).*[dmyhs].*"),
                format.matches("0+") ? format.length() : 1);
    }

    private static String unescape(String text) {
        return text.contains("_x")
                ? ESCAPED_CHARACTER
                        .matcher(text)
                        .replaceAll(match ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16))))
                : text;
    }
}
