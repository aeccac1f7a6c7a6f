package parallax.formats.internal.hdf5;

import io.jhdf.HdfFile;
import io.jhdf.api.Dataset;
import io.jhdf.api.Node;
import io.jhdf.exceptions.HdfException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.formats.internal.matrix.FeatureNames;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.labels.RowIndex;
import parallax.tables.TableOptions;
import parallax.tables.internal.format.LabeledMatrix;
import parallax.tables.internal.format.MatrixFile;

/** The matrix of an AnnData file, or those of a MuData file's modalities. */
record AnnDataFile(HdfFile file, TableOptions options) implements MatrixFile {
    private static final String RAW_MATRIX = "raw/X";

    /** Returns the modalities of a MuData file in their order; none for AnnData. */
    static List<String> listModalities(HdfFile file) {
        Optional<Node> modalities = Nodes.find(file, "mod");
        List<String> order =
                modalities.map(node -> Nodes.readAttribute(node, "mod-order")).orElse(List.of());
        return Nodes.listChildren(modalities).stream()
                .sorted(Comparator.comparingInt(order::indexOf))
                .toList();
    }

    @Override
    public List<String> listNames() {
        return listModalities(file);
    }

    @Override
    public LabeledMatrix read(String name, Consumer<String> notes) {
        boolean isModality = !listNames().isEmpty();
        Node annData = isModality ? Nodes.get(file, "mod/" + name) : file;
        String path = selectMatrix(annData, name, isModality ? "its modality \"" + name + "\"" : "it");
        List<String> observations = new DataFrame(Nodes.get(annData, "obs")).readIndex();
        List<String> variables =
                new DataFrame(Nodes.get(annData, path.equals(RAW_MATRIX) ? "raw/var" : "var")).readIndex();
        LabeledMatrix matrix = readMatrix(Nodes.get(annData, path));
        return matrix.withLabels(
                RowIndex.markIfCounter(options.transposed() ? variables : observations),
                FeatureNames.makeUnique(options.transposed() ? observations : variables, notes));
    }

    /** Returns the path of the chosen matrix, or of the only one. */
    private String selectMatrix(Node annData, String view, String subject) {
        Map<String, String> paths = new LinkedHashMap<>();
        Nodes.find(annData, "X").ifPresent(node -> paths.put("X", "X"));
        Nodes.find(annData, RAW_MATRIX).ifPresent(node -> paths.put("raw", RAW_MATRIX));
        for (String layer : Nodes.listChildren(Nodes.find(annData, "layers"))) {
            paths.put(paths.containsKey(layer) ? "layers/" + layer : layer, "layers/" + layer);
        }
        if (paths.isEmpty()) {
            throw new BadInputException(subject + " has no matrix X and no layer.");
        }
        String chosen = options.layers().getOrDefault(view, options.layers().get(""));
        List<String> candidates = new ArrayList<>(paths.values());
        String path = chosen != null ? paths.get(chosen) : candidates.size() == 1 ? candidates.get(0) : null;
        if (path == null) {
            throw new BadInputException(
                    subject + " has " + (chosen == null ? "several matrices: " : "no matrix \"" + chosen + "\", only ")
                            + "\"" + String.join("\", \"", paths.keySet()) + "\". Choose one with `layer`.");
        }
        return path;
    }

    private LabeledMatrix readMatrix(Node node) {
        if (node instanceof Dataset dataset) {
            DMatrixRMaj dense = Datasets.readDense(dataset, options.transposed() ? 2 : 1);
            return LabeledMatrix.of(options.transposed() ? CommonOps_DDRM.transpose(dense, null) : dense);
        }
        List<String> encoding = Nodes.readAttribute(node, "encoding-type");
        boolean isColumnMajor = encoding.contains("csc_matrix");
        if (!isColumnMajor && !encoding.contains("csr_matrix")) {
            throw new HdfException(node.getPath() + " has the encoding-type " + encoding);
        }
        List<String> shape = Nodes.readAttribute(node, "shape");
        boolean needsTranspose = isColumnMajor != options.transposed();
        SparseRows stored = Datasets.readSparse(
                node,
                Long.parseLong(shape.get(isColumnMajor ? 1 : 0)),
                Long.parseLong(shape.get(isColumnMajor ? 0 : 1)),
                needsTranspose ? 2 : 1);
        return LabeledMatrix.of(needsTranspose ? stored.transpose() : stored);
    }

    @Override
    public void close() {
        file.close();
    }
}
