package parallax.formats.internal.parquet;

import blue.strategic.parquet.ParquetReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.formats.internal.parquet.ValueDecoder.Cells;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Parallel;
import parallax.tables.TableOptions;
import parallax.tables.internal.format.RowSource;

/** The rows of a Parquet file under a header of its column names. As in {@code to_csv}, a pandas index comes first. */
public final class ParquetRows implements RowSource {
    private final ParquetFileReader reader;
    private final PandasMetadata pandas;
    private final List<String> header = new ArrayList<>();
    /** The stored columns that are read. A RangeIndex precedes them. */
    private final List<ColumnDescriptor> columns = new ArrayList<>();

    /** The columns of the current row group. */
    private Cells[] rowGroup = new Cells[0];
    /** The header has the index -1. */
    private long nextRowIndex = -1;

    private long rowGroupStart;
    private long rowGroupEnd;

    private ParquetRows(ParquetFileReader reader, List<String> dropColumns) throws IOException {
        this.reader = reader;
        FileMetaData metadata = reader.getFileMetaData();
        pandas = PandasMetadata.parse(
                metadata.getKeyValueMetaData().getOrDefault("pandas", ""), reader.getRecordCount());
        pandas.rangeIndex().ifPresent(index -> header.add(index.name()));
        List<Type> fields = new ArrayList<>(metadata.getSchema().getFields());
        fields.sort(Comparator.comparing(field -> !pandas.indexFields().contains(field.getName())));
        List<String> nestedNames = new ArrayList<>();
        for (Type field : fields) {
            if (field.isPrimitive() && !field.isRepetition(Type.Repetition.REPEATED)) {
                header.add(field.getName().startsWith("__index_level_") ? "" : field.getName());
                columns.add(metadata.getSchema().getColumnDescription(new String[] {field.getName()}));
            } else if (dropColumns.contains(field.getName())) {
                nestedNames.add(field.getName());
            } else {
                throw new BadInputException("its Parquet column \"" + field.getName()
                        + "\" holds lists or records. Save one value in each cell. Or omit it with `dropColumns`.");
            }
        }
        header.addAll(nestedNames);
        for (BlockMetaData group : reader.getRowGroups()) {
            Heap.require(
                    (double) group.getCompressedSize() / Double.BYTES + (double) group.getRowCount() * columns.size(),
                    "reading a row group of " + group.getRowCount() + " rows",
                    "Save it with smaller row groups.");
        }
    }

    public static ParquetRows open(Path path, List<String> dropColumns) throws IOException {
        ParquetFileReader reader = ParquetFileReader.open(
                ParquetReader.makeInputFile(path.toFile()),
                ParquetReadOptions.builder()
                        .withCodecFactory(new Codecs())
                        .usePageChecksumVerification()
                        .build());
        try {
            return new ParquetRows(reader, dropColumns);
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    @Override
    public @Nullable Row readRow() throws IOException {
        long index = nextRowIndex++;
        if (index < 0 || index >= reader.getRecordCount()) {
            return index < 0 ? Row.ofHeader(header) : null;
        }
        if (index == rowGroupEnd) {
            readRowGroup();
        }
        int firstStored = pandas.rangeIndex().isPresent() ? 1 : 0;
        Row row = Row.allocate(index + 2, firstStored + columns.size());
        pandas.rangeIndex().ifPresent(range -> row.texts()[0] = Long.toString(range.start() + range.step() * index));
        int offset = (int) (index - rowGroupStart);
        for (int j = 0; j < rowGroup.length; j++) {
            row.numbers()[firstStored + j] = rowGroup[j].numbers()[offset];
            if (rowGroup[j].texts() != null) {
                row.texts()[firstStored + j] = rowGroup[j].texts()[offset];
            }
        }
        return row;
    }

    private void readRowGroup() throws IOException {
        rowGroup = new Cells[columns.size()];
        try (PageReadStore pages = reader.readNextRowGroup()) {
            int rowCount = Math.toIntExact(pages.getRowCount());
            rowGroupStart = rowGroupEnd;
            rowGroupEnd += rowCount;
            Parallel.forEach(columns.size(), j -> {
                try {
                    rowGroup[j] = ColumnChunk.read(columns.get(j), pages.getPageReader(columns.get(j)), rowCount);
                } catch (IOException e) {
                    throw new UncheckedIOException(e.getMessage(), e);
                }
            });
        }
    }

    @Override
    public long estimateCellCount() {
        return reader.getRecordCount() * header.size();
    }

    @Override
    public TableOptions applyDefaults(TableOptions options) {
        boolean hasNamedIndex =
                (pandas.indexFields().size() == 1 || pandas.rangeIndex().isPresent())
                        && !header.get(0).isEmpty();
        return (hasNamedIndex && options.ids().isEmpty() ? options.withIds(true) : options).withHeader(true);
    }

    @Override
    public boolean isCategorical(String column) {
        return pandas.categoricalFields().contains(column);
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
