package parallax.tensor;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;

/**
 * A named axis, such as the rows of a table. Values line up by dimension, never by position.
 *
 * <p>A square matrix over {@code d} spans {@code d} (its rows) and {@link #twin() d.twin()} (its columns).
 */
public final class Dim {
    private final String name;
    private final int size;
    private final @Nullable List<String> labels;

    private Dim(String name, int size, @Nullable List<String> labels) {
        if (size < 0) {
            throw new BadInputException("Dimension \"" + name + "\" cannot have size " + size + ".");
        }
        this.name = name;
        this.size = size;
        this.labels = labels;
    }

    /** A dimension whose positions are labelled by their indices. */
    public static Dim of(String name, int size) {
        return new Dim(name, size, null);
    }

    /** A dimension with one position per label. */
    public static Dim of(String name, List<String> labels) {
        return new Dim(name, labels.size(), List.copyOf(labels));
    }

    /** The name by which values line up. */
    public String name() {
        return name;
    }

    /** The number of positions. */
    public int size() {
        return size;
    }

    /** Whether the positions were given labels of their own. */
    public boolean isLabelled() {
        return labels != null;
    }

    /** The label of a position, or else its index, counted from 0. */
    public String label(int index) {
        return labels == null ? Integer.toString(Objects.checkIndex(index, size)) : labels.get(index);
    }

    /** The second axis of a square matrix over this dimension. */
    public Dim twin() {
        return named(name + "'");
    }

    /** The same positions under another name. */
    public Dim named(String newName) {
        return new Dim(newName, size, labels);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Dim dim
                && size == dim.size
                && name.equals(dim.name)
                && Objects.equals(labels, dim.labels);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + size;
    }

    @Override
    public String toString() {
        return name + "=" + size;
    }
}
