package parallax.cca.io;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.cca.View;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.labels.Labels;
import parallax.tables.TableOptions;
import parallax.tables.internal.format.BinaryFormat;
import parallax.tables.internal.format.LabeledMatrix;
import parallax.tables.internal.format.MatrixFile;

/** Reads views from a {@link MatrixFile}, whose ids and feature names need no inference. */
final class MatrixViews {
    private MatrixViews() {}

    /** Reads the views that {@code selection} returns, given the names of all. A matrix without a name gets {@code name}. */
    static ViewReader.Contents read(
            String name, Path path, BinaryFormat format, TableOptions options, UnaryOperator<List<String>> selection)
            throws IOException {
        if (options.idColumn().isPresent()) {
            throw new BadInputException("it is " + format.describe()
                    + ", whose ids are not a column. Set `idColumn` for other files only.");
        }
        try (MatrixFile file = format.decode(() -> format.getProvider().openMatrices(format, path, options))) {
            List<String> names = format.decode(file::listNames);
            List<String> notes = new ArrayList<>();
            List<View> views = new ArrayList<>();
            for (String view : names.isEmpty() ? List.of(name) : selection.apply(names)) {
                views.add(toView(
                        view, dropColumns(format.decode(() -> file.read(view, notes::add)), options), options));
            }
            return new ViewReader.Contents(views, notes, !names.isEmpty());
        }
    }

    private static LabeledMatrix dropColumns(LabeledMatrix matrix, TableOptions options) {
        List<String> dropped = options.dropColumns();
        if (dropped.isEmpty()) {
            return matrix;
        }
        List<String> features = Objects.requireNonNullElse(matrix.features(), List.of());
        for (String name : dropped) {
            if (!features.contains(name)) {
                throw new BadInputException("it has no feature \"" + name + "\""
                        + (features.isEmpty() ? "" : " among " + Labels.sample(features))
                        + ". Correct `dropColumns`, or set it for other files only.");
            }
        }
        return matrix.selectColumns(IntStream.range(0, features.size())
                .filter(j -> !dropped.contains(features.get(j)))
                .toArray());
    }

    private static View toView(String name, LabeledMatrix matrix, TableOptions options) {
        List<String> ids = options.ids().orElse(true) ? matrix.ids() : null;
        SparseRows sparse = matrix.sparse();
        return sparse != null
                ? View.wrap(name, ids, matrix.features(), sparse)
                : View.wrap(name, ids, matrix.features(), Objects.requireNonNull(matrix.dense()));
    }
}
