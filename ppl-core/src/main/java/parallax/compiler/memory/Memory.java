package parallax.compiler.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import parallax.BadInputException;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Allocates addresses in a program's two arrays: a work area for each thread, and the constants that threads share. */
public final class Memory {
    /** Longest last, because the innermost loop runs along the longest dimension. */
    private static final Comparator<Dim> LOOP_ORDER = new Comparator<>() {
        @Override
        public int compare(Dim a, Dim b) {
            return a.size() == b.size() ? a.name().compareTo(b.name()) : Integer.compare(a.size(), b.size());
        }
    };

    /** The location of a value. */
    public record Address(boolean constant, Layout layout) {}

    private final List<Tensor> constants = new ArrayList<>();
    private int constantCells;
    private int workCells;

    /** The order in which dimensions are stored and looped over. */
    public static Shape ordered(Shape shape) {
        if (shape.rank() < 2) {
            return shape;
        }
        List<Dim> dims = new ArrayList<>(shape.dims());
        dims.sort(LOOP_ORDER);
        return Shape.of(dims);
    }

    /** Reserves work space, packed in the order given. */
    public Address reserve(Shape shape) {
        Address address = new Address(false, Layout.packed(workCells, shape));
        workCells = addCells(workCells, shape);
        return address;
    }

    public Address constant(Tensor values) {
        Shape shape = ordered(values.shape());
        Address address = new Address(true, Layout.packed(constantCells, shape));
        constantCells = addCells(constantCells, shape);
        constants.add(values);
        return address;
    }

    private static int addCells(int cells, Shape shape) {
        if (cells + shape.cells() > Integer.MAX_VALUE - 8) {
            throw new BadInputException("The model needs more than 2^31 numbers at once, which is the limit; the value"
                    + " that passes it spans " + shape + ".");
        }
        return cells + shape.size();
    }

    public int workCells() {
        return workCells;
    }

    public double[] packConstants() {
        double[] packed = new double[constantCells];
        int start = 0;
        for (Tensor constant : constants) {
            constant.arranged(ordered(constant.shape())).copyTo(packed, start);
            start += constant.size();
        }
        return packed;
    }
}
