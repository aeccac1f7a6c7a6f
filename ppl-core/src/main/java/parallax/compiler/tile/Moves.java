package parallax.compiler.tile;

import java.util.Arrays;
import parallax.graph.Indexing;
import parallax.numerics.internal.Transfer;

/** The instructions that move cells between memory and registers. */
@SuppressWarnings("ArrayRecordComponent") // Instructions are never compared.
final class Moves {
    private Moves() {}

    record Fill(double value, int result) implements Instruction {
        @Override
        public void run(Tile tile) {
            Arrays.fill(tile.registers[result], 0, tile.length, value);
        }
    }

    record Load(Access source, int result) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] memory = source.getMemory(tile);
            double[] cells = tile.registers[result];
            int address = source.getAddress(tile);
            if (source.stride == 0) {
                Arrays.fill(cells, 0, tile.length, memory[address]);
            } else {
                Transfer.copy(memory, address, source.stride, cells, 0, 1, tile.length);
            }
        }
    }

    /** Points a register at constants that were cut beforehand, by tile and line, and so copies nothing. */
    record SelectConstants(double[][][] cells, int result) implements Instruction {
        @Override
        public void run(Tile tile) {
            tile.registers[result] = cells[tile.start / Tile.LENGTH][tile.line];
        }
    }

    record Store(int source, Access target) implements Instruction {
        @Override
        public void run(Tile tile) {
            Transfer.copy(
                    tile.registers[source],
                    0,
                    1,
                    target.getMemory(tile),
                    target.getAddress(tile),
                    target.stride,
                    tile.length);
        }
    }

    record AddToMemory(int source, Access target) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] memory = target.getMemory(tile);
            double[] cells = tile.registers[source];
            int address = target.getAddress(tile);
            int stride = target.stride;
            for (int i = 0, length = tile.length; i < length; i++) {
                memory[address + i * stride] += cells[i];
            }
        }
    }

    /** Each cell's distance from the address of the line's first cell, at constant indices. */
    record SelectOffsets(int[][] offsets, int result) implements Instruction {
        @Override
        public void run(Tile tile) {
            tile.offsetRegisters[result] = offsets[tile.start / Tile.LENGTH];
        }
    }

    /** The same distances at computed indices, which it checks. */
    record ComputeOffsets(int axisStride, int[] positions, int[] strides, int[] sizes, int result)
            implements Instruction {
        @Override
        public void run(Tile tile) {
            int[] offsets = tile.offsetRegisters[result];
            int length = tile.length;
            for (int i = 0; i < length; i++) {
                offsets[i] = i * axisStride;
            }
            for (int index = 0; index < positions.length; index++) {
                double[] position = tile.registers[positions[index]];
                int stride = strides[index];
                int size = sizes[index];
                for (int i = 0; i < length; i++) {
                    offsets[i] += stride * Indexing.position(position[i], size);
                }
            }
        }
    }

    record Gather(Access source, int offsetRegister, int result) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] memory = source.getMemory(tile);
            double[] cells = tile.registers[result];
            int[] offsets = tile.offsetRegisters[offsetRegister];
            int address = source.getAddress(tile);
            for (int i = 0, length = tile.length; i < length; i++) {
                cells[i] = memory[address + offsets[i]];
            }
        }
    }

    record ScatterAdd(int source, Access target, int offsetRegister) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] memory = target.getMemory(tile);
            double[] cells = tile.registers[source];
            int[] offsets = tile.offsetRegisters[offsetRegister];
            int address = target.getAddress(tile);
            for (int i = 0, length = tile.length; i < length; i++) {
                memory[address + offsets[i]] += cells[i];
            }
        }
    }
}
