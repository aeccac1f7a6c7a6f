package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.List;

/** The registers of one thread, and its position in a {@link TiledLoop}. */
final class Tile {
    /** The cells along the axis in a full tile. Starting a pass costs as much as 100 cells, and eight registers fit in a first-level cache. */
    static final int LENGTH = 512;

    /** All tiled loops on a thread use the same arrays, which so stay in cache. The first is scratch space. */
    private static final ThreadLocal<List<double[]>> ARRAYS = ThreadLocal.withInitial(ArrayList::new);

    final double[] work;
    final double[] constants;

    /** The partial sums of one of several chunks. */
    final double[] sums;

    final double[][] registers;
    final int[][] offsetRegisters;
    double[] scratch = {};

    /** The position of the tile's first cell along the axis. */
    int start;

    int length;

    /** The flat position along the loop's other dimensions. */
    int line;

    Tile(double[] work, double[] constants, double[] sums, int registerCount, int offsetRegisterCount) {
        this.work = work;
        this.constants = constants;
        this.sums = sums;
        this.registers = new double[registerCount][];
        this.offsetRegisters = new int[offsetRegisterCount][LENGTH];
    }

    /** Points the registers at this thread's arrays, as {@link Registers#allocate} assigned them. */
    void acquireArrays(int[] allocation) {
        List<double[]> arrays = ARRAYS.get();
        scratch = getArray(arrays, 0);
        for (int register = 0; register < allocation.length; register++) {
            registers[register] = getArray(arrays, allocation[register] + 1);
        }
    }

    private static double[] getArray(List<double[]> arrays, int index) {
        while (arrays.size() <= index) {
            arrays.add(new double[LENGTH]);
        }
        return arrays.get(index);
    }

    /** Whether a sum over so many cells is faster when padded with zeros to a full tile. */
    static boolean shouldPad(int cellCount) {
        return 2 * cellCount > LENGTH;
    }

    static int countTiles(int axisLength) {
        return (axisLength + LENGTH - 1) / LENGTH;
    }
}
