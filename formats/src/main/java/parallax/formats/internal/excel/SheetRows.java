package parallax.formats.internal.excel;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.CellRangeAddress;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.tables.internal.format.RowSource;

/** The rows of one sheet of a workbook. A cell that is merged over several rows has its value in each of them. */
public final class SheetRows implements RowSource {
    /** A merged range that has started, with the row that holds its value. */
    private record OpenRange(CellRangeAddress range, Row firstRow) {}

    private final ReadableWorkbook workbook;
    private final CellDecoder decoder;
    private final Iterator<org.dhatim.fastexcel.reader.Row> rows;
    private final long estimatedCellCount;
    private final List<String> notes = new ArrayList<>();
    private final Queue<CellRangeAddress> pendingRanges =
            new PriorityQueue<>(Comparator.comparingInt(CellRangeAddress::getFirstRow));
    private final List<OpenRange> openRanges = new ArrayList<>();
    private @Nullable Row pendingRow;
    private long lastRowNumber;

    private SheetRows(WorkbookArchive archive, ReadableWorkbook workbook, String name, Optional<String> chosen)
            throws IOException {
        this.workbook = workbook;
        decoder = new CellDecoder(
                archive.readFlag("workbookPr", "date1904"), archive.readFlag("calcPr", "fullCalcOnLoad"));
        Sheet sheet = chosen.isPresent() ? getSheet(chosen.get()) : inferSheet(name);
        ZipEntry entry = archive.findSheet(sheet.getId());
        estimatedCellCount = WorkbookArchive.estimateCellCount(entry);
        pendingRanges.addAll(archive.scan(entry));
        rows = sheet.openStream().iterator();
    }

    /** Opens the sheet {@code chosen}, or else the only one with cells, or else the one that is called {@code name}. */
    public static SheetRows open(Path path, String name, Optional<String> chosen) throws IOException {
        try (WorkbookArchive archive = new WorkbookArchive(path)) {
            archive.checkSharedParts();
            ReadableWorkbook workbook =
                    new ReadableWorkbook(path.toFile(), new ReadingOptions(archive.hasStyles(), false));
            try {
                return new SheetRows(archive, workbook, name, chosen);
            } catch (IOException | RuntimeException e) {
                workbook.close();
                throw e;
            }
        }
    }

    private Sheet getSheet(String name) {
        return findSheet(workbook.getSheets(), name)
                .orElseThrow(() -> createChoiceError("no sheet \"" + name + "\", only ", workbook.getSheets()));
    }

    private Sheet inferSheet(String name) throws IOException {
        List<Sheet> candidates = new ArrayList<>();
        for (Sheet sheet : workbook.getSheets().toList()) {
            if (sheet.getVisibility() == SheetVisibility.VISIBLE && hasCells(sheet)) {
                candidates.add(sheet);
            }
        }
        if (candidates.size() == 1) {
            return candidates.get(0);
        }
        Sheet named = findSheet(candidates.stream(), name)
                .orElseThrow(() -> candidates.isEmpty()
                        ? new BadInputException("it is a workbook whose visible sheets are empty.")
                        : createChoiceError("several sheets: ", candidates.stream()));
        notes.add("its sheet \"" + named.getName()
                + "\" is read, which has the view's name. To choose another, set `sheet`.");
        return named;
    }

    /** As in Excel, the case of a sheet's name does not matter. */
    private static Optional<Sheet> findSheet(Stream<Sheet> sheets, String name) {
        return sheets.filter(sheet -> sheet.getName().equalsIgnoreCase(name)).findFirst();
    }

    private static boolean hasCells(Sheet sheet) throws IOException {
        try (Stream<org.dhatim.fastexcel.reader.Row> rows = sheet.openStream()) {
            return rows.anyMatch(row -> countCells(row) > 0);
        }
    }

    private static BadInputException createChoiceError(String cause, Stream<Sheet> sheets) {
        return new BadInputException("it is a workbook with " + cause
                + sheets.map(sheet -> "\"" + sheet.getName() + "\"").collect(Collectors.joining(", "))
                + ". Choose one with `sheet`.");
    }

    /** Returns the number of cells up to the last that holds anything. */
    private static int countCells(org.dhatim.fastexcel.reader.Row row) {
        int count = row.getCellCount();
        while (count > 0 && isEmpty(row.getCell(count - 1))) {
            count--;
        }
        return count;
    }

    private static boolean isEmpty(@Nullable Cell cell) {
        return cell == null || (cell.getFormula() == null && (cell.getValue() == null || "".equals(cell.getValue())));
    }

    /** A run of empty rows between two others is returned as one row without cells. */
    @Override
    public @Nullable Row readRow() {
        while (pendingRow == null && rows.hasNext()) {
            pendingRow = decodeRow(rows.next());
        }
        Row row = pendingRow;
        if (row == null) {
            return null;
        }
        if (row.number() > lastRowNumber + 1) {
            Row empty = Row.allocate(lastRowNumber + 1, 0);
            lastRowNumber = row.number();
            return empty;
        }
        lastRowNumber = row.number();
        pendingRow = null;
        return row;
    }

    /** Returns null for a row without cells of its own. */
    private @Nullable Row decodeRow(org.dhatim.fastexcel.reader.Row cells) {
        int ownCount = countCells(cells);
        if (ownCount == 0) {
            return null;
        }
        int rowIndex = cells.getRowNum() - 1;
        openRanges.removeIf(open -> open.range.getLastRow() < rowIndex);
        int count = openRanges.stream()
                .mapToInt(open -> open.range.getFirstColumn() + 1)
                .reduce(ownCount, Math::max);
        Row row = Row.allocate(cells.getRowNum(), count);
        Arrays.fill(row.texts(), "");
        for (Cell cell : cells.getCells(0, ownCount)) {
            if (cell != null) {
                decoder.decode(cell, row);
            }
        }
        for (OpenRange open : openRanges) {
            int column = open.range.getFirstColumn();
            row.numbers()[column] = open.firstRow.numbers()[column];
            row.texts()[column] = open.firstRow.texts()[column];
        }
        while (!pendingRanges.isEmpty() && pendingRanges.element().getFirstRow() <= rowIndex) {
            CellRangeAddress range = pendingRanges.remove();
            if (range.getFirstRow() == rowIndex && range.getFirstColumn() < count) {
                openRanges.add(new OpenRange(range, row));
            }
        }
        return row;
    }

    @Override
    public long estimateCellCount() {
        return estimatedCellCount;
    }

    @Override
    public List<String> getNotes() {
        return List.copyOf(notes);
    }

    @Override
    public void close() throws IOException {
        workbook.close();
    }
}
