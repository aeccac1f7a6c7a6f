package parallax.formats.internal.hdf5;

import io.jhdf.api.Dataset;
import io.jhdf.api.Node;
import io.jhdf.exceptions.HdfException;
import io.jhdf.object.datatype.EnumDataType;
import io.jhdf.object.datatype.FloatingPoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;

/** AnnData's encoding of a data frame, such as {@code obs} or {@code var}, from anndata 0.7 on. */
record DataFrame(Node group) {
    /** The cells of a column, as in a {@code RowSource.Row}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Column(double[] numbers, @Nullable String[] texts, boolean isCategorical) {
        private static Column ofText(List<String> cells, boolean isCategorical) {
            return new Column(new double[cells.size()], cells.toArray(String[]::new), isCategorical);
        }

        private List<String> toStrings() {
            List<String> cells = new ArrayList<>();
            for (int i = 0; i < texts.length; i++) {
                cells.add(texts[i] != null ? texts[i] : Double.toString(numbers[i]));
            }
            return cells;
        }
    }

    DataFrame {
        if (group instanceof Dataset) {
            throw new BadInputException(
                    "it is an AnnData file of a version before 0.7. Read it with anndata, and save it again.");
        }
    }

    List<String> readIndex() {
        List<String> key = Nodes.readAttribute(group, "_index");
        return readColumn(key.isEmpty() ? "_index" : key.get(0)).toStrings();
    }

    List<String> listColumns() {
        return Nodes.readAttribute(group, "column-order");
    }

    Column readColumn(String name) {
        Node node = Nodes.get(group, name);
        Optional<Node> legacyCategories = Nodes.find(group, "__categories/" + name);
        return legacyCategories.isPresent() ? readCategorical((Dataset) node, legacyCategories.get()) : decode(node);
    }

    private static Column decode(Node node) {
        if (node instanceof Dataset dataset) {
            return readArray(dataset);
        }
        if (Nodes.find(node, "codes").isPresent()) {
            return readCategorical(Nodes.getDataset(node, "codes"), Nodes.get(node, "categories"));
        }
        Column nullable = readArray(Nodes.getDataset(node, "values"));
        double[] mask = Datasets.readDoubles(Nodes.getDataset(node, "mask"));
        for (int i = 0; i < mask.length; i++) {
            if (mask[i] != 0) {
                nullable.texts[i] = "";
            }
        }
        return nullable;
    }

    /** Integers are kept as text, which is exact beyond 2^53. */
    private static Column readArray(Dataset dataset) {
        if (dataset.getDimensions().length != 1) {
            throw new HdfException("the column " + dataset.getPath() + " is not a vector");
        }
        if (dataset.getDataType() instanceof FloatingPoint) {
            double[] numbers = Datasets.readDoubles(dataset);
            return new Column(numbers, new String[numbers.length], false);
        }
        return Column.ofText(
                dataset.getDataType() instanceof EnumDataType
                        ? Arrays.stream(Datasets.readDoubles(dataset))
                                .mapToObj(flag -> flag != 0 ? "True" : "False")
                                .toList()
                        : Datasets.readStrings(dataset),
                false);
    }

    private static Column readCategorical(Dataset codes, Node categories) {
        List<String> levels = decode(categories).toStrings();
        return Column.ofText(
                Arrays.stream(Datasets.readDoubles(codes))
                        .mapToObj(code -> code < 0 ? "" : levels.get((int) code))
                        .toList(),
                true);
    }
}
