package parallax.formats.internal.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.jspecify.annotations.Nullable;
import parallax.formats.internal.parquet.ValueDecoder.Cells;

/** Decodes a flat column of one row group, page by page. The library's own reader takes several calls for each value. */
final class ColumnChunk {
    private final ValueDecoder decoder;
    private final boolean isOptional;
    private final @Nullable Cells dictionary;
    private final Cells cells;
    private int decodedCount;

    private ColumnChunk(ColumnDescriptor column, @Nullable DictionaryPage page, int rowCount) throws IOException {
        decoder = new ValueDecoder(column);
        isOptional = column.getMaxDefinitionLevel() > 0;
        dictionary = page == null
                ? null
                : decoder.decode(Encoding.PLAIN, page.getBytes().toInputStream(), page.getDictionarySize());
        cells = decoder.allocate(rowCount);
    }

    static Cells read(ColumnDescriptor column, PageReader pages, int rowCount) throws IOException {
        ColumnChunk chunk = new ColumnChunk(column, pages.readDictionaryPage(), rowCount);
        for (DataPage page; (page = pages.readPage()) != null; ) {
            chunk.addPage(page);
        }
        if (chunk.decodedCount != rowCount) {
            throw new IOException("a column has " + chunk.decodedCount + " values for " + rowCount + " rows");
        }
        return chunk.cells;
    }

    private void addPage(DataPage page) throws IOException {
        if (page instanceof DataPageV2 v2) {
            int[] rows = findPresentRows(v2.getDefinitionLevels().toInputStream(), page.getValueCount());
            addValues(v2.getDataEncoding(), v2.getData().toInputStream(), rows);
            return;
        }
        DataPageV1 v1 = (DataPageV1) page;
        if (isOptional && v1.getDlEncoding() != Encoding.RLE) {
            throw new IOException("its definition levels have the encoding " + v1.getDlEncoding());
        }
        ByteBufferInputStream data = v1.getBytes().toInputStream();
        ByteBufferInputStream levels = data.sliceStream(isOptional ? BytesUtils.readIntLittleEndian(data) : 0);
        addValues(v1.getValueEncoding(), data, findPresentRows(levels, page.getValueCount()));
    }

    /** Marks the nulls among the next {@code count} rows, and returns the indices of the others. */
    private int[] findPresentRows(ByteBufferInputStream levels, int count) throws IOException {
        RunLengthBitPackingHybridDecoder isPresent = new RunLengthBitPackingHybridDecoder(1, levels);
        int[] rows = new int[count];
        int presentCount = 0;
        for (int row = decodedCount; row < decodedCount + count; row++) {
            if (!isOptional || isPresent.readInt() == 1) {
                rows[presentCount++] = row;
            } else {
                decoder.setNull(cells, row);
            }
        }
        decodedCount += count;
        return presentCount == count ? rows : Arrays.copyOf(rows, presentCount);
    }

    private void addValues(Encoding encoding, ByteBufferInputStream data, int[] rows) throws IOException {
        if (rows.length == 0) {
            return;
        }
        RunLengthBitPackingHybridDecoder codes =
                encoding.usesDictionary() ? new RunLengthBitPackingHybridDecoder(data.read(), data) : null;
        Cells source = codes == null ? decoder.decode(encoding, data, rows.length) : Objects.requireNonNull(dictionary);
        for (int i = 0; i < rows.length; i++) {
            int index = codes == null ? i : codes.readInt();
            cells.numbers()[rows[i]] = source.numbers()[index];
            if (cells.texts() != null && source.texts() != null) {
                cells.texts()[rows[i]] = source.texts()[index];
            }
        }
    }
}
