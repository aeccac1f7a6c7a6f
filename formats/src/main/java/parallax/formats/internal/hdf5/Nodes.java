package parallax.formats.internal.hdf5;

import io.jhdf.HdfFile;
import io.jhdf.api.Attribute;
import io.jhdf.api.Dataset;
import io.jhdf.api.Group;
import io.jhdf.api.Node;
import io.jhdf.exceptions.HdfException;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import parallax.BadInputException;

/** Navigates an HDF5 file. It follows no link, since one may lead to another file. */
final class Nodes {
    private Nodes() {}

    static HdfFile open(Path path) {
        HdfFile file = new HdfFile(path);
        long size = file.size();
        long expected = file.getHdfBackingStorage().getSuperblock().getEndOfFileAddress();
        if (size < expected) {
            file.close();
            throw new BadInputException("it is an HDF5 file that is cut off, with " + size + " of its " + expected
                    + " bytes. Copy or save it again.");
        }
        return file;
    }

    static Optional<Node> find(Node parent, String path) {
        Node node = parent;
        for (String name : path.split("/", -1)) {
            node = node instanceof Group group ? group.getChild(name) : null;
            if (node != null && node.isLink()) {
                throw new BadInputException("its HDF5 entry \"" + node.getPath()
                        + "\" is a link, which is not followed. Save the file with a copy of the link's target.");
            }
        }
        return Optional.ofNullable(node);
    }

    static Node get(Node parent, String path) {
        return find(parent, path).orElseThrow(() -> new HdfException(parent.getPath() + " lacks " + path));
    }

    static Dataset getDataset(Node parent, String path) {
        if (get(parent, path) instanceof Dataset dataset) {
            return dataset;
        }
        throw new HdfException(parent.getPath() + path + " is not a dataset");
    }

    /** Returns the sorted names of a group's children; none if there is no such group. */
    static List<String> listChildren(Optional<Node> node) {
        return node.orElse(null) instanceof Group group
                ? group.getChildren().keySet().stream().sorted().toList()
                : List.of();
    }

    /** Returns the elements of an attribute as text: one for a scalar, and none if it is absent. */
    static List<String> readAttribute(Node node, String name) {
        Attribute attribute = node.getAttribute(name);
        Object data = attribute == null ? null : attribute.getData();
        if (data == null) {
            return List.of();
        }
        return data.getClass().isArray() ? toStrings(data) : List.of(data.toString());
    }

    static List<String> toStrings(Object array) {
        return IntStream.range(0, Array.getLength(array))
                .mapToObj(i -> String.valueOf(Array.get(array, i)))
                .toList();
    }
}
