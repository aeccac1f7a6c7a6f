package parallax.formats.internal.parquet;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import parallax.BadInputException;

/** Decompresses Parquet pages in Java. The default codecs need Hadoop for gzip, and native libraries for Snappy and Zstandard. */
final class Codecs implements CompressionCodecFactory {
    private static final int BUFFER_BYTES = 1 << 13;
    /** Its buffers are too large to allocate for each page. */
    private static final ThreadLocal<Decompressor> ZSTANDARD = ThreadLocal.withInitial(ZstdDecompressor::new);

    private record PageDecompressor(CompressionCodecName codec) implements BytesInputDecompressor {
        @Override
        public BytesInput decompress(BytesInput page, int size) throws IOException {
            return switch (codec) {
                case UNCOMPRESSED -> page;
                case SNAPPY -> decompress(new SnappyDecompressor(), page, size);
                case ZSTD -> decompress(ZSTANDARD.get(), page, size);
                case LZ4_RAW -> decompress(new Lz4Decompressor(), page, size);
                case GZIP -> {
                    try (InputStream bytes = new GZIPInputStream(page.toInputStream(), BUFFER_BYTES)) {
                        // Reading past the page's size reaches the checksum.
                        yield BytesInput.from(bytes.readNBytes(size + 1));
                    }
                }
                default ->
                    throw new BadInputException("it is a Parquet file with the codec " + codec
                            + ", which is not read. Save it with snappy, zstd, gzip or lz4.");
            };
        }

        private static BytesInput decompress(Decompressor decompressor, BytesInput page, int size) throws IOException {
            byte[] compressed = new byte[(int) page.size()];
            page.toInputStream().readNBytes(compressed, 0, compressed.length);
            byte[] output = new byte[size];
            if (decompressor.decompress(compressed, 0, compressed.length, output, 0, size) != size) {
                throw new IOException("a page is shorter than its header declares");
            }
            return BytesInput.from(output);
        }

        @Override
        public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size) {
            throw new UnsupportedOperationException("Pages are read on the heap.");
        }

        @Override
        public void release() {}
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
        return new PageDecompressor(codec);
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
        throw new UnsupportedOperationException("Parquet files are only read.");
    }

    @Override
    public void release() {}
}
