package parallax.inference.gibbs.internal;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.InlineExp;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Draws each switch along {@code dim} in turn with the whole slab integrated out, and then the included cells of the slab. Those have the log
 * density h'w - w'Pw / 2. With P swept on the included cells (Goodnight 1979), a Bayes factor takes constant time, and a change of a switch
 * quadratic time.
 *
 * <p>The inputs are the switches, the log odds that each Bayes factor adds to, P, h, the slab, and a seed.
 *
 * @param batch the dimensions of independent vectors with switches of their own
 * @param group the dimensions of independent vectors that share their switches
 * @param sharesPrecision whether P is the same along {@code batch}, and lacks those dimensions
 * @param overrelaxation see {@link GaussianUpdate}; it applies where no switch changed
 */
record InclusionScan(Shape batch, Shape group, Dim dim, boolean sharesPrecision, double overrelaxation)
        implements SamplingOperation {
    /** The switches at position 0, and the slab at position 1. */
    static final Dim PART = Dim.of("switch or slab", 2);

    @Override
    public List<Shape> inputs() {
        Shape vectors = batch.with(group).with(dim);
        Shape matrices = (sharesPrecision ? vectors.without(batch) : vectors).with(dim.twin());
        return List.of(batch.with(dim), batch.with(dim), matrices, vectors, vectors, Shape.SCALAR);
    }

    @Override
    public Shape output() {
        return Shape.of(PART).with(batch).with(group).with(dim);
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        SweptSystem system = new SweptSystem(group.size(), dim.size());
        int size = dim.size();
        int width = system.vectors.length;
        int batchSize = batch.size();
        return () -> {
            UniformRandomProvider random = RandomStreams.of(Double.doubleToLongBits(inputs[5][0]));
            ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
            Arrays.fill(output, 0);
            for (int block = 0; block < batchSize; block++) {
                system.reset(inputs[2], sharesPrecision ? 0 : block, inputs[3], block);
                for (int index = 0; index < size; index++) {
                    system.setSwitch(index, inputs[0][block * size + index] != 0);
                }
                boolean hasChanged = false;
                for (int index = 0; index < size; index++) {
                    double odds = system.computeOdds(index, inputs[1][block * size + index]);
                    hasChanged |= system.setSwitch(index, random.nextDouble() * (1 + odds) < odds);
                }
                for (int start = 0; start < width; start += size) {
                    system.drawSlab(
                            start, normal, hasChanged ? 0 : overrelaxation, inputs[4], output, block * width + start);
                }
            }
        };
    }

    /** The P and h of each vector of one group. A pivot is the conditional precision of an excluded cell, and minus the variance of an included one. */
    private static final class SweptSystem {
        private static final double MIN_PRODUCT = 1e-50;

        /** Times the root of any product in range, this is certain and does not overflow. */
        private static final double MAX_LOG_ODDS = 200;

        private final int size;
        private final boolean[] switches;
        private final double[] matrices;
        private final double[] vectors;

        SweptSystem(int vectorCount, int size) {
            this.size = size;
            switches = new boolean[size];
            vectors = new double[vectorCount * size];
            matrices = new double[Math.multiplyExact(vectors.length, size)];
        }

        void reset(double[] allMatrices, int matrixBlock, double[] allVectors, int vectorBlock) {
            System.arraycopy(allMatrices, matrixBlock * matrices.length, matrices, 0, matrices.length);
            System.arraycopy(allVectors, vectorBlock * vectors.length, vectors, 0, vectors.length);
            Arrays.fill(switches, false);
        }

        /** The odds of a switch given the others. The pivots enter as one product, whose logarithm is taken only if it leaves a safe range. */
        double computeOdds(int index, double priorLogOdds) {
            double logOdds = priorLogOdds;
            double variances = 1;
            for (int cell = index; cell < vectors.length; cell += size) {
                double pivot = Math.abs(matrices[cell * size + index]);
                double inverse = 1 / pivot;
                logOdds += vectors[cell] * vectors[cell] * inverse / 2;
                variances *= switches[index] ? pivot : inverse;
                if (variances < MIN_PRODUCT || variances > 1 / MIN_PRODUCT) {
                    logOdds += Math.log(variances) / 2;
                    variances = 1;
                }
            }
            return InlineExp.of(logOdds > MAX_LOG_ODDS ? MAX_LOG_ODDS : logOdds) * Math.sqrt(variances);
        }

        /** Returns whether that changed the switch. */
        boolean setSwitch(int index, boolean isOn) {
            if (isOn == switches[index]) {
                return false;
            }
            switches[index] = isOn;
            for (int start = 0; start < vectors.length; start += size) {
                sweep(start, index, isOn ? 1 : -1);
            }
            return true;
        }

        private void sweep(int start, int index, double sign) {
            int pivotRow = (start + index) * size;
            double inverse = 1 / matrices[pivotRow + index];
            for (int cell = start; cell < start + size; cell++) {
                if (cell != start + index) {
                    double ratio = matrices[cell * size + index] * inverse;
                    for (int column = 0; column < size; column++) {
                        matrices[cell * size + column] -= ratio * matrices[pivotRow + column];
                    }
                    vectors[cell] -= ratio * vectors[start + index];
                    matrices[cell * size + index] = sign * ratio;
                }
            }
            for (int column = 0; column < size; column++) {
                matrices[pivotRow + column] *= sign * inverse;
            }
            matrices[pivotRow + index] = -inverse;
            vectors[start + index] *= sign * inverse;
        }

        /** Draws each included cell of the vector at {@code start} given the earlier ones, into both parts of {@code output} at {@code position}. */
        void drawSlab(
                int start,
                ZigguratSampler.NormalizedGaussian normal,
                double correlation,
                double[] before,
                double[] output,
                int position) {
            int slab = output.length / 2 + position;
            for (int index = 0; index < size; index++) {
                if (switches[index]) {
                    output[position + index] = 1;
                    output[slab + index] = correlation * (before[position + index] - vectors[start + index]);
                }
            }
            for (int index = 0; index < size; index++) {
                if (!switches[index]) {
                    continue;
                }
                int pivotRow = (start + index) * size;
                double pivot = matrices[pivotRow + index];
                double deviation = Math.sqrt(Math.max(0, pivot * (correlation * correlation - 1))) * normal.sample();
                output[slab + index] += vectors[start + index] + deviation;
                for (int later = index + 1; later < size && pivot < 0; later++) {
                    if (switches[later]) {
                        double ratio = matrices[pivotRow + later] / pivot;
                        vectors[start + later] += ratio * deviation;
                        Vectors.addScaled(
                                -ratio,
                                matrices,
                                pivotRow + later,
                                matrices,
                                (start + later) * size + later,
                                size - later);
                    }
                }
            }
        }
    }
}
