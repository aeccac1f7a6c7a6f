package parallax.compiler.tile;

import java.util.List;
import parallax.graph.Indexing;

/** Where the current line of a tile lies in memory. */
final class Access {
    /** The array that holds the cells. */
    enum Area {
        CONSTANTS,
        WORK,
        SUMS
    }

    /** A run-time index that is the same along the axis, and moves the address by {@code stride} per unit. */
    record Shift(Access position, int stride, int size) {}

    /** The distance between neighbours along the axis. */
    final int stride;

    private final Area area;
    private final int[] lineOffsets;
    private final Shift[] shifts;

    Access(Area area, int[] lineOffsets, int stride, List<Shift> shifts) {
        this.area = area;
        this.lineOffsets = lineOffsets;
        this.stride = stride;
        this.shifts = shifts.toArray(new Shift[0]);
    }

    double[] getMemory(Tile tile) {
        return area == Area.CONSTANTS ? tile.constants : area == Area.WORK ? tile.work : tile.sums;
    }

    /** The address of the line's first cell. */
    int getAddress(Tile tile) {
        int address = lineOffsets[tile.line] + tile.start * stride;
        for (Shift shift : shifts) {
            address += shift.stride * Indexing.position(shift.position.readFirst(tile), shift.size);
        }
        return address;
    }

    /** The cell of any line, for a value that is the same along the axis and has no shift. */
    double read(Tile tile, int line) {
        return getMemory(tile)[lineOffsets[line]];
    }

    double readFirst(Tile tile) {
        return getMemory(tile)[getAddress(tile)];
    }
}
