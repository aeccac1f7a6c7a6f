package parallax.formats.internal.hdf5;

import io.jhdf.HdfFile;
import io.jhdf.WritableHdfFile;
import io.jhdf.api.Node;
import io.jhdf.api.WritableGroup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.BadInputException;
import parallax.formats.internal.matrix.TenXMatrix;
import parallax.tables.TableOptions;
import parallax.tables.internal.csv.Names;
import parallax.tables.internal.format.LabeledMatrix;
import parallax.tables.internal.format.MatrixFile;
import parallax.tables.internal.format.RowSource;

/** Identifies the layout of an HDF5 file by its entries, and writes HDF5 files. */
public final class Hdf5Files {
    private Hdf5Files() {}

    public static MatrixFile openMatrices(Path path, TableOptions options) {
        try (HdfFile file = Nodes.open(path)) {
            if (Nodes.find(file, "obs").isEmpty()) {
                return readTenX(file);
            }
        }
        return new AnnDataFile(Nodes.open(path), options);
    }

    public static RowSource readObservations(Path path) {
        try (HdfFile file = Nodes.open(path)) {
            if (Nodes.find(file, "obs").isEmpty()) {
                throw createLayoutError(file, "AnnData or MuData, whose obs would be the table");
            }
            return new ObservationRows(file);
        }
    }

    /** Writes each value of {@code datasets} at the path that is its key. */
    public static void write(Path path, Map<String, Object> datasets) {
        try (WritableHdfFile file = HdfFile.write(path)) {
            datasets.forEach((key, data) -> {
                String[] names = key.split("/", -1);
                WritableGroup group = file;
                for (int i = 0; i < names.length - 1; i++) {
                    group = group.getChild(names[i]) instanceof WritableGroup child ? child : group.putGroup(names[i]);
                }
                group.putDataset(names[names.length - 1], data);
            });
        }
    }

    /** Cell Ranger 3 names its group "matrix", and earlier versions name it after the genome. */
    private static TenXMatrix readTenX(HdfFile file) {
        List<Node> groups = Nodes.listChildren(Optional.of(file)).stream()
                .map(name -> Nodes.get(file, name))
                .filter(node -> Nodes.find(node, "barcodes").isPresent())
                .toList();
        if (groups.size() != 1) {
            throw createLayoutError(file, "AnnData, MuData or a 10x matrix");
        }
        Node group = groups.get(0);
        boolean hasFeatureTypes = Nodes.find(group, "features").isPresent();
        double[] shape = Datasets.readDoubles(Nodes.getDataset(group, "shape"));
        return new TenXMatrix(
                LabeledMatrix.of(Datasets.readSparse(group, (long) shape[1], (long) shape[0], 1)),
                Datasets.readStrings(Nodes.getDataset(group, "barcodes")),
                Datasets.readStrings(Nodes.getDataset(group, hasFeatureTypes ? "features/name" : "gene_names")),
                hasFeatureTypes ? Datasets.readStrings(Nodes.getDataset(group, "features/feature_type")) : List.of());
    }

    private static BadInputException createLayoutError(HdfFile file, String expected) {
        return new BadInputException("it is an HDF5 file with the entries "
                + Names.quoteFirst(Nodes.listChildren(Optional.of(file))) + ", and not " + expected
                + ". Save it as AnnData, or as a table.");
    }
}
