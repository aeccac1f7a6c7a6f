package parallax.tensor;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import parallax.numerics.internal.Transfer;

/**
 * Where the cells of a value lie in a flat array. A dimension without a stride is broadcast.
 *
 * @param offset the position of the first cell
 * @param strides the distance between neighbours along each dimension
 */
public record Layout(int offset, Map<Dim, Integer> strides) {
    /** Copies the strides. */
    public Layout {
        strides = Map.copyOf(strides);
    }

    /** Cells packed from {@code offset}, the last dimension running fastest. */
    public static Layout packed(int offset, Shape shape) {
        Map<Dim, Integer> strides = new HashMap<>();
        int stride = 1;
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            strides.put(shape.get(axis), stride);
            stride *= shape.get(axis).size();
        }
        return new Layout(offset, strides);
    }

    /** The stride along a dimension, which is 0 if the value does not vary along it. */
    public int stride(Dim dim) {
        return strides.getOrDefault(dim, 0);
    }

    /** The stride along each dimension of {@code shape}. */
    public int[] strides(Shape shape) {
        int[] steps = new int[shape.rank()];
        Arrays.setAll(steps, axis -> stride(shape.get(axis)));
        return steps;
    }

    /** The position of each cell of {@code shape}, in that shape's order. */
    public int[] positions(Shape shape) {
        return Transfer.listPositions(offset, shape.sizes(), strides(shape), shape.size());
    }
}
