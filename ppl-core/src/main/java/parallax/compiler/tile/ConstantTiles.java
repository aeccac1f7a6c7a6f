package parallax.compiler.tile;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.compiler.loop.Task;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** A program's constants cut into tiles once, so that no run copies them into registers. */
final class ConstantTiles {
    /** Bounds the memory of this second copy. Further constants are copied tile by tile in each run. */
    private static final int MAX_CELLS = 4_000_000;

    private final double[] constants;
    private final Map<List<Object>, double[][][]> cache = new HashMap<>();
    private double cellCount;

    ConstantTiles(double[] constants) {
        this.constants = constants;
    }

    /** The cells of a constant by tile and line, unless they exceed the limit. */
    Optional<double[][][]> find(Layout layout, Shape outer, Dim axis) {
        List<Object> key = List.of(layout, outer, axis);
        double cells = outer.cells() * axis.size();
        if (!cache.containsKey(key) && cellCount + cells <= MAX_CELLS) {
            cellCount += cells;
            cache.put(key, cut(layout.positions(outer), layout.stride(axis), axis.size()));
        }
        return Optional.ofNullable(cache.get(key));
    }

    private double[][][] cut(int[] lineOffsets, int stride, int axisLength) {
        double[][][] tiles = new double[Tile.countTiles(axisLength)][lineOffsets.length][];
        for (int tile = 0; tile < tiles.length; tile++) {
            int start = tile * Tile.LENGTH;
            for (int line = 0; line < lineOffsets.length; line++) {
                int length = Math.min(Tile.LENGTH, axisLength - start);
                double[] cells = new double[Tile.shouldPad(length) ? Tile.LENGTH : length];
                for (int i = 0; i < length; i++) {
                    cells[i] = constants[lineOffsets[line] + (start + i) * stride];
                }
                tiles[tile][line] = cells;
            }
        }
        return tiles;
    }

    /** By tile, the offsets of {@link Moves.SelectOffsets}.  */
    int[][] computeOffsets(List<Task.Index> indices, int axisStride, Dim axis) {
        int[][] offsets = new int[Tile.countTiles(axis.size())][Tile.LENGTH];
        for (int cell = 0; cell < axis.size(); cell++) {
            offsets[cell / Tile.LENGTH][cell % Tile.LENGTH] = cell % Tile.LENGTH * axisStride;
        }
        for (Task.Index index : indices) {
            int first = index.position().layout().offset();
            int stride = index.position().layout().stride(axis);
            for (int cell = 0; cell < axis.size(); cell++) {
                offsets[cell / Tile.LENGTH][cell % Tile.LENGTH] +=
                        index.stride() * (int) constants[first + cell * stride];
            }
        }
        return offsets;
    }
}
