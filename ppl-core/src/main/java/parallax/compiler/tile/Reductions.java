package parallax.compiler.tile;

import java.util.Arrays;
import parallax.compiler.optimize.LogSums;
import parallax.graph.Functions;
import parallax.numerics.internal.Vectors;

/**
 * The instructions that combine a line into one cell of memory. The JIT keeps the order of a sum, so each splits the line
 * into four independent parts. It vectorises parts of a full tile, whose offsets are constant.
 */
final class Reductions {
    private static final int PART = Tile.LENGTH / 4;

    private Reductions() {}

    record Sum(int x, Access target) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] terms = tile.registers[x];
            double sum = Tile.shouldPad(tile.length)
                    ? sum(addParts(pad(terms, tile), tile.scratch), PART)
                    : sum(terms, tile.length);
            target.getMemory(tile)[target.getAddress(tile)] += sum;
        }
    }

    record Dot(int x, int y, Access target) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] first = tile.registers[x];
            double[] second = tile.registers[y];
            double sum = Tile.shouldPad(tile.length)
                    ? sum(addPartProducts(pad(first, tile), pad(second, tile), tile.scratch), PART)
                    : Vectors.dot(first, 0, second, 0, tile.length);
            target.getMemory(tile)[target.getAddress(tile)] += sum;
        }
    }

    record Max(int x, Access target) implements Instruction {
        @Override
        public void run(Tile tile) {
            double[] cells = tile.registers[x];
            double[] memory = target.getMemory(tile);
            int address = target.getAddress(tile);
            double max = memory[address];
            for (int i = 0, length = tile.length; i < length; i++) {
                max = Math.max(max, cells[i]);
            }
            memory[address] = max;
        }
    }

    /**
     * Adds the logarithms of the terms, or with {@code addsOne} of 1 plus each, by way of running products.
     *
     * @param isOdds whether the terms are from 0 to exp(40), so that a product of four needs no check
     */
    record SumOfLogs(int x, boolean addsOne, boolean isOdds, Access target) implements Instruction {
        @Override
        public void run(Tile tile) {
            boolean usesParts = addsOne && isOdds && Tile.shouldPad(tile.length);
            double[] terms = usesParts ? compoundParts(pad(tile.registers[x], tile), tile.scratch) : tile.registers[x];
            int length = usesParts ? PART : tile.length;
            double[] memory = target.getMemory(tile);
            int address = target.getAddress(tile);
            double a = addsOne ? 0 : 1;
            double b = a;
            double c = a;
            double d = a;
            int i = 0;
            for (; i < length - 3; i += 4) {
                a = multiply(memory, address, a, terms[i]);
                b = multiply(memory, address, b, terms[i + 1]);
                c = multiply(memory, address, c, terms[i + 2]);
                d = multiply(memory, address, d, terms[i + 3]);
            }
            for (; i < length; i++) {
                a = multiply(memory, address, a, terms[i]);
            }
            memory[address] += (computeLog(a) + computeLog(b)) + (computeLog(c) + computeLog(d));
        }

        private double multiply(double[] memory, int address, double product, double term) {
            return addsOne
                    ? LogSums.compound(memory, address, product, term)
                    : LogSums.multiply(memory, address, product, term);
        }

        private double computeLog(double product) {
            return addsOne ? Functions.log1p(product) : Math.log(product);
        }
    }

    private static double[] pad(double[] register, Tile tile) {
        Arrays.fill(register, tile.length, Tile.LENGTH, 0);
        return register;
    }

    /** The product of 1 + x over the parts, less 1. */
    private static double[] compoundParts(double[] x, double[] result) {
        for (int i = 0; i < PART; i++) {
            double first = x[i] * (1 + x[i + PART]) + x[i + PART];
            double second = x[i + 2 * PART] * (1 + x[i + 3 * PART]) + x[i + 3 * PART];
            result[i] = first * (1 + second) + second;
        }
        return result;
    }

    private static double[] addParts(double[] x, double[] result) {
        for (int i = 0; i < PART; i++) {
            result[i] = (x[i] + x[i + PART]) + (x[i + 2 * PART] + x[i + 3 * PART]);
        }
        return result;
    }

    private static double[] addPartProducts(double[] x, double[] y, double[] result) {
        for (int i = 0; i < PART; i++) {
            result[i] = (x[i] * y[i] + x[i + PART] * y[i + PART])
                    + (x[i + 2 * PART] * y[i + 2 * PART] + x[i + 3 * PART] * y[i + 3 * PART]);
        }
        return result;
    }

    private static double sum(double[] x, int length) {
        double a = 0;
        double b = 0;
        double c = 0;
        double d = 0;
        int i = 0;
        for (; i < length - 3; i += 4) {
            a += x[i];
            b += x[i + 1];
            c += x[i + 2];
            d += x[i + 3];
        }
        for (; i < length; i++) {
            a += x[i];
        }
        return (a + b) + (c + d);
    }
}
