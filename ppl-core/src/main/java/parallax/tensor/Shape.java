package parallax.tensor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;

/** An ordered set of dimensions. In flat storage the last one runs fastest. */
public final class Shape implements Iterable<Dim> {
    /** The shape of a single number. */
    public static final Shape SCALAR = new Shape(List.of());

    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private final List<Dim> dims;

    private Shape(List<Dim> dims) {
        this.dims = dims;
    }

    /** The shape with these dimensions, whose names must differ. */
    public static Shape of(Dim... dims) {
        return of(Arrays.asList(dims));
    }

    /** The shape with these dimensions, whose names must differ. */
    public static Shape of(List<Dim> dims) {
        Shape shape = SCALAR;
        for (Dim dim : dims) {
            if (shape.contains(dim)) {
                throw new BadInputException("Dimension \"" + dim.name() + "\" is listed twice. The second axis of a"
                        + " square matrix is its twin().");
            }
            shape = shape.with(dim);
        }
        return shape;
    }

    /** The dimensions in order. */
    public List<Dim> dims() {
        return dims;
    }

    /** The dimension at a position. */
    public Dim get(int axis) {
        return dims.get(axis);
    }

    /** The size of each dimension. */
    public int[] sizes() {
        int[] sizes = new int[rank()];
        Arrays.setAll(sizes, axis -> get(axis).size());
        return sizes;
    }

    /** The number of dimensions. */
    public int rank() {
        return dims.size();
    }

    /** Whether there are no dimensions. */
    public boolean isScalar() {
        return dims.isEmpty();
    }

    /** The number of cells, however large. */
    public double cells() {
        double cells = 1;
        for (Dim dim : dims) {
            cells *= dim.size();
        }
        return cells;
    }

    /** The number of cells, which must fit in one array. */
    public int size() {
        double cells = cells();
        if (cells > MAX_ARRAY_LENGTH) {
            throw new BadInputException("A value over " + this + " would have " + (long) cells
                    + " cells, and the limit is " + MAX_ARRAY_LENGTH + ".");
        }
        return (int) cells;
    }

    /** Whether this shape has the dimension. */
    public boolean contains(Dim dim) {
        return dims.contains(dim);
    }

    /** Whether this shape has every dimension of the other. */
    public boolean containsAll(Shape other) {
        return dims.containsAll(other.dims);
    }

    /** Whether both have the same dimensions, in any order. */
    public boolean hasSameDims(Shape other) {
        return rank() == other.rank() && containsAll(other);
    }

    /** This shape, followed by the dimension if it is new. */
    public Shape with(Dim dim) {
        for (Dim own : dims) {
            if (own.equals(dim)) {
                return this;
            }
            if (own.name().equals(dim.name())) {
                String difference =
                        own.size() == dim.size() ? "two sets of labels" : "sizes " + own.size() + " and " + dim.size();
                throw new BadInputException("Dimension \"" + dim.name() + "\" is used with " + difference + ".");
            }
        }
        List<Dim> longer = new ArrayList<>(dims);
        longer.add(dim);
        return new Shape(List.copyOf(longer));
    }

    /** This shape, followed by the other's new dimensions. */
    public Shape with(Shape other) {
        Shape union = this;
        for (Dim dim : other.dims) {
            union = union.with(dim);
        }
        return union;
    }

    /** This shape less one dimension. */
    public Shape without(Dim dim) {
        return without(new Shape(List.of(dim)));
    }

    /** This shape less the other's dimensions. */
    public Shape without(Shape other) {
        List<Dim> kept = new ArrayList<>(dims);
        return kept.removeAll(other.dims) ? new Shape(List.copyOf(kept)) : this;
    }

    /** The dimensions of this shape that the other has too. */
    public Shape sharedWith(Shape other) {
        return without(without(other));
    }

    /** The position in flat storage of the cell at one index per dimension. */
    public int cellOf(int... index) {
        if (index.length != rank()) {
            throw new BadInputException(
                    "A value over " + this + " takes " + rank() + " indices, not " + index.length + ".");
        }
        int cell = 0;
        for (int axis = 0; axis < index.length; axis++) {
            cell = cell * get(axis).size()
                    + Objects.checkIndex(index[axis], get(axis).size());
        }
        return cell;
    }

    /** The position along each dimension of a cell in flat storage. */
    public int[] indexOf(int cell) {
        int[] index = new int[rank()];
        int rest = cell;
        for (int axis = rank() - 1; axis >= 0; axis--) {
            index[axis] = rest % get(axis).size();
            rest /= get(axis).size();
        }
        return index;
    }

    /** A cell's labels, such as {@code [m07,ACAT1]}; empty for a scalar. */
    public String labelOf(int cell) {
        int[] index = indexOf(cell);
        StringJoiner label = new StringJoiner(",", "[", "]").setEmptyValue("");
        for (int axis = 0; axis < index.length; axis++) {
            label.add(get(axis).label(index[axis]));
        }
        return label.toString();
    }

    @Override
    public Iterator<Dim> iterator() {
        return dims.iterator();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape && dims.equals(shape.dims);
    }

    @Override
    public int hashCode() {
        return dims.hashCode();
    }

    @Override
    public String toString() {
        return dims.toString();
    }
}
