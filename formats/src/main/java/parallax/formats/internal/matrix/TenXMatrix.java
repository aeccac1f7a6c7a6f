package parallax.formats.internal.matrix;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.tables.internal.format.LabeledMatrix;
import parallax.tables.internal.format.MatrixFile;

/** A feature-barcode matrix of 10x Genomics. If it has several feature types, each is a view. */
public final class TenXMatrix implements MatrixFile {
    private final LabeledMatrix counts;
    private final List<String> symbols;
    private final List<String> featureTypes;

    /** Takes {@code counts} with a row for each barcode. {@code featureTypes} is empty before Cell Ranger 3. */
    public TenXMatrix(LabeledMatrix counts, List<String> barcodes, List<String> symbols, List<String> featureTypes) {
        if (counts.rowCount() != barcodes.size() || counts.columnCount() != symbols.size()) {
            throw new BadInputException("its 10x matrix has " + counts.columnCount() + " rows and " + counts.rowCount()
                    + " columns, but it lists " + symbols.size() + " features and " + barcodes.size()
                    + " barcodes. The matrix needs features in rows, and the lists no header.");
        }
        this.counts = counts.withLabels(barcodes, null);
        this.symbols = symbols;
        this.featureTypes = featureTypes;
    }

    @Override
    public List<String> listNames() {
        List<String> names = featureTypes.stream().distinct().toList();
        return names.size() > 1 ? names : List.of();
    }

    @Override
    public LabeledMatrix read(String name, Consumer<String> notes) throws IOException {
        boolean hasOneType = listNames().isEmpty();
        int[] columns = IntStream.range(0, symbols.size())
                .filter(j -> hasOneType || featureTypes.get(j).equals(name))
                .toArray();
        List<String> features = IntStream.of(columns).mapToObj(symbols::get).toList();
        return counts.selectColumns(columns).withLabels(counts.ids(), FeatureNames.makeUnique(features, notes));
    }
}
