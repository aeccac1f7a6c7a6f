package parallax.formats.internal.matrix;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.numerics.internal.io.FileErrors;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.LabeledMatrix;

/** Reads Cell Ranger's matrix.mtx with its barcodes.tsv and features.tsv or genes.tsv. Each may be gzipped, and all may share a prefix. */
public final class TenXDirectory {
    private static final Pattern MATRIX_NAME = Pattern.compile("([^.].*|)matrix\\.mtx(\\.gz)?");
    private static final BinaryFormat FORMAT = BinaryFormat.MATRIX_MARKET;

    private TenXDirectory() {}

    /** Returns the only matrix file of a directory. */
    public static Path findMatrix(Path directory) throws IOException {
        List<String> names;
        try (Stream<Path> files = Files.list(directory)) {
            names = files.map(file -> String.valueOf(file.getFileName()))
                    .sorted()
                    .toList();
        }
        List<String> matrices =
                names.stream().filter(MATRIX_NAME.asMatchPredicate()).toList();
        if (matrices.size() == 1) {
            return directory.resolve(matrices.get(0));
        }
        if (names.contains("zarr.json") || names.contains(".zgroup")) {
            throw new BadInputException("it is a Zarr store, which is not read. Save it with write_h5ad.");
        }
        throw new BadInputException(
                matrices.isEmpty()
                        ? "it is a directory without the matrix.mtx of 10x"
                                + (names.isEmpty() ? "" : " among " + Names.quoteFirst(names))
                                + ". Give a 10x directory, or a file."
                        : "it is a directory with the matrices " + Names.quoteFirst(matrices)
                                + ". Give the path of one.");
    }

    /** Returns whether barcodes are listed beside a Matrix Market file. */
    public static boolean hasBarcodes(Path matrix) {
        return findList(matrix, "barcodes").isPresent();
    }

    public static TenXMatrix read(Path matrix) throws IOException {
        List<String[]> barcodes = readList(findList(matrix, "barcodes"), "barcodes.tsv");
        List<String[]> features =
                readList(findList(matrix, "features").or(() -> findList(matrix, "genes")), "features.tsv or genes.tsv");
        LabeledMatrix counts = FORMAT.decode(() -> MatrixMarketReader.read(matrix, true));
        int fieldCount =
                features.stream().mapToInt(fields -> fields.length).min().orElse(1);
        return new TenXMatrix(
                counts,
                getField(barcodes, 0),
                getField(features, fieldCount > 1 ? 1 : 0),
                fieldCount > 2 ? getField(features, 2) : List.of());
    }

    private static Optional<Path> findList(Path matrix, String stem) {
        Matcher name = MATRIX_NAME.matcher(String.valueOf(matrix.getFileName()));
        return name.matches()
                ? Stream.of(".tsv.gz", ".tsv")
                        .map(extension -> matrix.resolveSibling(name.group(1) + stem + extension))
                        .filter(Files::isRegularFile)
                        .findFirst()
                : Optional.empty();
    }

    private static List<String[]> readList(Optional<Path> file, String description) {
        Path path =
                file.orElseThrow(() -> new BadInputException("its 10x matrix has no " + description + " beside it."));
        return FileErrors.withFileName(path, () -> {
            try (BufferedReader text = new BufferedReader(
                    new InputStreamReader(BinaryFormat.openDecompressed(path), StandardCharsets.UTF_8))) {
                return text.lines()
                        .filter(line -> !line.isBlank())
                        .map(line -> line.split("\t", -1))
                        .toList();
            }
        });
    }

    private static List<String> getField(List<String[]> lines, int index) {
        return lines.stream().map(fields -> fields[index]).toList();
    }
}
