package parallax.formats.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import parallax.BadInputException;
import parallax.formats.internal.excel.SheetRows;
import parallax.formats.internal.hdf5.Hdf5Files;
import parallax.formats.internal.matrix.MatrixMarketReader;
import parallax.formats.internal.matrix.NpyReader;
import parallax.formats.internal.matrix.TenXDirectory;
import parallax.formats.internal.parquet.ParquetRows;
import parallax.tables.TableOptions;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.FormatProvider;
import parallax.tables.internal.format.LabeledMatrix;
import parallax.tables.internal.format.MatrixFile;
import parallax.tables.internal.format.RowSource;

/** Dispatches on the format. A library's classes are loaded only when a file of its format is opened. */
public final class Formats implements FormatProvider {
    private static final String NO_LABELS =
            "it has no ids and no feature names, so its rows and columns count by position.";

    public Formats() {}

    @Override
    public RowSource openRows(BinaryFormat format, Path path, String name, TableOptions options) throws IOException {
        return switch (format) {
            case WORKBOOK -> SheetRows.open(path, name, options.sheet());
            case PARQUET -> ParquetRows.open(path, options.dropColumns());
            case HDF5 -> Hdf5Files.readObservations(path);
            case NUMPY, MATRIX_MARKET, DIRECTORY ->
                throw new BadInputException("it is " + format.describe()
                        + ", which has no named columns. Give a text table, a workbook, Parquet, AnnData or MuData.");
        };
    }

    @Override
    public MatrixFile openMatrices(BinaryFormat format, Path path, TableOptions options) throws IOException {
        if (format == BinaryFormat.HDF5) {
            return Hdf5Files.openMatrices(path, options);
        }
        if (format == BinaryFormat.DIRECTORY) {
            return TenXDirectory.read(TenXDirectory.findMatrix(path));
        }
        if (TenXDirectory.hasBarcodes(path)) {
            return TenXDirectory.read(path);
        }
        return (name, notes) -> {
            notes.accept(NO_LABELS);
            return format == BinaryFormat.NUMPY
                    ? LabeledMatrix.of(NpyReader.read(path, options.transposed()))
                    : MatrixMarketReader.read(path, options.transposed());
        };
    }

    @Override
    public void writeHdf5(Path path, Map<String, Object> datasets) {
        Hdf5Files.write(path, datasets);
    }
}
