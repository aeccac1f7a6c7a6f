package parallax.formats.internal.hdf5;

import io.jhdf.api.Dataset;
import io.jhdf.api.Node;
import io.jhdf.api.dataset.ChunkedDataset;
import io.jhdf.api.dataset.ContiguousDataset;
import io.jhdf.dataset.DatasetBase;
import io.jhdf.dataset.DatasetReader;
import io.jhdf.exceptions.HdfException;
import io.jhdf.filter.LzfFilter;
import io.jhdf.filter.PipelineFilterWithData;
import io.jhdf.object.datatype.DataType;
import io.jhdf.object.datatype.EnumDataType;
import io.jhdf.object.datatype.FixedPoint;
import io.jhdf.object.datatype.FloatingPoint;
import io.jhdf.object.datatype.OrderedDataType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.formats.internal.matrix.EntryValues;
import parallax.formats.internal.matrix.NumberType;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Parallel;
import parallax.tables.internal.format.Capacity;

/** Reads datasets of one or two dimensions. Numbers are decoded block by block, since jHDF's own reading holds them two or three times. */
final class Datasets {
    private static final int BLOCK_LENGTH = 1 << 12;
    private static final int MAPPED_LENGTH = 1 << 24;
    /** The chunks of a batch are decompressed in parallel. */
    private static final int BATCH_BYTES = 1 << 22;

    /** Receives {@code count} consecutive elements, of which the first has the row-major index {@code start}. */
    private interface BlockConsumer {
        void accept(int start, double[] block, int count);
    }

    private final Dataset dataset;
    private final NumberType type;
    private final ByteOrder order;
    private final BlockConsumer consumer;
    private final double[] block = new double[BLOCK_LENGTH];

    private Datasets(Dataset dataset, BlockConsumer consumer) {
        this.dataset = dataset;
        this.consumer = consumer;
        // h5py stores a boolean as an enumeration of 0 and 1.
        DataType stored =
                dataset.getDataType() instanceof EnumDataType flag ? flag.getBaseType() : dataset.getDataType();
        Optional<NumberType> found = stored instanceof FixedPoint integer
                ? NumberType.find(integer.isSigned() ? 'i' : 'u', stored.getSize())
                : stored instanceof FloatingPoint ? NumberType.find('f', stored.getSize()) : Optional.empty();
        type = found.orElseThrow(() -> new BadInputException(
                "its HDF5 dataset \"" + dataset.getPath() + "\" does not hold real numbers of at most 8 bytes."));
        order = ((OrderedDataType) stored).getByteOrder();
    }

    /** Reads a vector of text or numbers as text. */
    static List<String> readStrings(Dataset dataset) {
        Capacity.requireDense(dataset.getSize(), 1, 1);
        LzfFilter lzf = new LzfFilter();
        if (!dataset.isVariableLength()
                || !(dataset instanceof ChunkedDataset chunked)
                || !dataset.getFilters().stream()
                        .map(PipelineFilterWithData::getId)
                        .toList()
                        .equals(List.of(lzf.getId()))) {
            return Nodes.toStrings(dataset.getDataFlat());
        }
        // jHDF expects the chunk's size among LZF's parameters, which HDF5 omits for strings of variable length.
        int chunkLength = chunked.getChunkDimensions()[0];
        int[] parameters = {0, 0, chunkLength * dataset.getDataType().getSize()};
        ByteBuffer references = ByteBuffer.allocate(Math.toIntExact(dataset.getSizeInBytes()));
        for (int start = 0; references.hasRemaining(); start += chunkLength) {
            ByteBuffer chunk = chunked.getRawChunkBuffer(new int[] {start});
            byte[] compressed = new byte[chunk.remaining()];
            chunk.get(compressed);
            references.put(lzf.decode(compressed, parameters), 0, Math.min(parameters[2], references.remaining()));
        }
        return Nodes.toStrings(DatasetReader.readDataset(
                dataset.getDataType(),
                references.flip(),
                dataset.getDimensions(),
                dataset.getHdfFile().getHdfBackingStorage()));
    }

    static double[] readDoubles(Dataset dataset) {
        Capacity.requireDense(1, dataset.getSize(), 1);
        double[] values = new double[(int) dataset.getSize()];
        new Datasets(dataset, (start, block, count) -> System.arraycopy(block, 0, values, start, count)).readBlocks();
        return values;
    }

    /** Reads a matrix, of which the caller needs {@code copies} copies at once. */
    static DMatrixRMaj readDense(Dataset dataset, int copies) {
        int[] shape = dataset.getDimensions();
        if (shape.length != 2) {
            throw new HdfException(dataset.getPath() + " has " + shape.length + " dimensions, not 2");
        }
        Capacity.requireDense(shape[0], shape[1], copies);
        return DMatrixRMaj.wrap(shape[0], shape[1], readDoubles(dataset));
    }

    /** Reads a group of {@code indptr}, {@code indices} and {@code data} as compressed rows. */
    static SparseRows readSparse(Node group, long rowCount, long columnCount, int copies) {
        Dataset data = Nodes.getDataset(group, "data");
        Dataset indices = Nodes.getDataset(group, "indices");
        Dataset indptr = Nodes.getDataset(group, "indptr");
        Capacity.requireSparse(rowCount, columnCount, data.getSize(), copies);
        if (indptr.getSize() != rowCount + 1 || indices.getSize() != data.getSize()) {
            throw new HdfException("the lengths of indptr and indices do not match the shape of " + group.getPath());
        }
        EntryValues values = new EntryValues((int) data.getSize());
        new Datasets(data, (start, block, count) -> {
                    for (int i = 0; i < count; i++) {
                        values.set(start + i, block[i]);
                    }
                })
                .readBlocks();
        return values.toMatrix((int) columnCount, readIntegers(indptr), readIntegers(indices));
    }

    private static int[] readIntegers(Dataset dataset) {
        int[] values = new int[(int) dataset.getSize()];
        new Datasets(dataset, (start, block, count) -> {
                    for (int i = 0; i < count; i++) {
                        values[start + i] = (int) block[i];
                    }
                })
                .readBlocks();
        return values;
    }

    private void readBlocks() {
        int length = (int) dataset.getSize();
        if (length == 0) {
            return;
        }
        if (dataset.isEmpty()) {
            throw new HdfException(dataset.getPath() + " has no values in this file");
        }
        if (dataset instanceof ChunkedDataset chunked) {
            readChunks(chunked);
        } else if (dataset instanceof ContiguousDataset contiguous) {
            for (int start = 0, count; start < length; start += count) {
                count = Math.min(MAPPED_LENGTH, length - start);
                long address = contiguous.getDataAddress() + (long) start * type.size();
                decode(
                        dataset.getHdfFile().getHdfBackingStorage().map(address, (long) count * type.size()),
                        0,
                        start,
                        count);
            }
        } else {
            decode(((DatasetBase) dataset).getDataBuffer(), 0, 0, length);
        }
    }

    /** A vector is treated as a matrix of one row. */
    private void readChunks(ChunkedDataset chunked) {
        boolean isVector = chunked.getDimensions().length == 1;
        int rowCount = isVector ? 1 : chunked.getDimensions()[0];
        int columnCount = chunked.getDimensions()[isVector ? 0 : 1];
        int height = isVector ? 1 : chunked.getChunkDimensions()[0];
        int width = chunked.getChunkDimensions()[isVector ? 0 : 1];
        int chunksPerRow = (columnCount - 1) / width + 1;
        int chunkCount = chunksPerRow * ((rowCount - 1) / height + 1);
        byte[][] batch = new byte[(int) (2 + BATCH_BYTES / ((long) height * width * type.size()))][];
        for (int first = 0; first < chunkCount; first += batch.length) {
            int[][] offsets = new int[Math.min(batch.length, chunkCount - first)][];
            for (int i = 0; i < offsets.length; i++) {
                offsets[i] = new int[] {(first + i) / chunksPerRow * height, (first + i) % chunksPerRow * width};
            }
            Parallel.forEach(
                    offsets.length,
                    i -> batch[i] = chunked.getDecompressedChunk(isVector ? new int[] {offsets[i][1]} : offsets[i]));
            for (int i = 0; i < offsets.length; i++) {
                int row = offsets[i][0];
                int column = offsets[i][1];
                ByteBuffer chunk = ByteBuffer.wrap(batch[i]);
                for (int r = 0; r < Math.min(height, rowCount - row); r++) {
                    decode(chunk, r * width, (row + r) * columnCount + column, Math.min(width, columnCount - column));
                }
            }
        }
    }

    private void decode(ByteBuffer bytes, int sourceStart, int targetStart, int length) {
        bytes.order(order);
        for (int done = 0; done < length; done += BLOCK_LENGTH) {
            int count = Math.min(BLOCK_LENGTH, length - done);
            type.decode(bytes, sourceStart + done, block, count);
            consumer.accept(targetStart + done, block, count);
        }
    }
}
