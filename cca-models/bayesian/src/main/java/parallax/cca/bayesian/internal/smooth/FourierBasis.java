package parallax.cca.bayesian.internal.smooth;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.ConfoundCoding;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The cosines and sines of the lowest frequencies on a box around the training samples. With independent normal coefficients whose variances follow a kernel's
 * spectral density, their sum approximates that Gaussian process (Solin and Särkkä 2020), in time linear in the samples.
 *
 * <p>With sample groups, each group has further copies of the first functions, which are zero in the other groups. Every function is centred within each group
 * of the training samples, since the features' means already hold the level.
 *
 * @param frequencies a row for each pair of a cosine and a sine that all samples share, in radians per range of each coordinate
 * @param groupSpecificCount how many of the functions each group has a copy of
 * @param means by group, the training mean of each shared function
 */
public record FourierBasis(
        CoordinateRanges ranges, DMatrixRMaj frequencies, int groupSpecificCount, DMatrixRMaj means) {
    private static final int DEFAULT_SIZE_OF_ONE_COORDINATE = 64;
    private static final int DEFAULT_SIZE = 256;

    /** The groups together get this many functions of their own, or as many as were requested. A sweep takes time in the cube of the total. */
    private static final int GROUP_SPECIFIC_TOTAL = 128;

    /** The most cycles in a period, for each distinct value of a coordinate. That is twice the Nyquist limit, so curves stay uncertain between the values. */
    private static final int CYCLES_PER_VALUE = 2;

    /**
     * Chooses the functions for the coordinates and the sample groups of a training view; empty if it has no coordinates.
     *
     * @param size the most functions that all samples share
     */
    public static Optional<FourierBasis> learn(View training, OptionalInt size) {
        return training.findCoordinates().map(table -> {
            ConfoundCoding coding =
                    Scaling.of(training, false, false).withCovariates(training).confounds();
            return learn(
                    training,
                    coding.findGroupIndices(training),
                    Math.max(1, coding.groups().size()),
                    size);
        });
    }

    private static FourierBasis learn(View training, int[] groups, int groupCount, OptionalInt size) {
        CoordinateRanges ranges = CoordinateRanges.learn(training);
        DMatrixRMaj points = ranges.normalize(training);
        int[] maxCycles = IntStream.range(0, points.numCols)
                .map(column -> CYCLES_PER_VALUE
                        * (int) Arrays.stream(Matrices.column(points, column))
                                .distinct()
                                .count())
                .toArray();
        int pairCount = size.orElse(points.numCols == 1 ? DEFAULT_SIZE_OF_ONE_COORDINATE : DEFAULT_SIZE) / 2;
        DMatrixRMaj frequencies =
                new DMatrixRMaj(listLowestCycles(maxCycles, pairCount).toArray(double[][]::new));
        Vectors.scale(2 * Math.PI / ranges.getPeriod(), frequencies.data);
        int ownPairs = groupCount == 1
                ? 0
                : Math.min(frequencies.numRows, Math.max(GROUP_SPECIFIC_TOTAL, size.orElse(0)) / (2 * groupCount));
        DMatrixRMaj means = new DMatrixRMaj(groupCount, 2 * frequencies.numRows);
        double[] counts = new double[groupCount];
        for (int row = 0; row < groups.length; row++) {
            Vectors.addScaled(
                    1,
                    evaluateShared(frequencies, points, row),
                    0,
                    means.data,
                    groups[row] * means.numCols,
                    means.numCols);
            counts[groups[row]]++;
        }
        return new FourierBasis(
                ranges,
                frequencies,
                2 * ownPairs,
                Matrices.scaledRows(
                        Arrays.stream(counts).map(count -> 1 / count).toArray(), means));
    }

    public static FourierBasis restore(ModelState state) {
        CoordinateRanges ranges = CoordinateRanges.restore(state);
        DMatrixRMaj frequencies =
                state.matrix("frequencies", ModelState.ANY, ranges.names().size());
        return new FourierBasis(
                ranges,
                frequencies,
                state.count("group_specific"),
                state.matrix("means", ModelState.ANY, 2 * frequencies.numRows));
    }

    public ModelState toState() {
        return ranges.save(ModelState.builder())
                .matrix("frequencies", frequencies)
                .number("group_specific", groupSpecificCount)
                .matrix("means", means)
                .build();
    }

    /** The number of functions that all samples share. They come first. */
    public int countShared() {
        return means.numCols;
    }

    /** The number of all functions. */
    public int size() {
        return countShared() + means.numRows * groupSpecificCount;
    }

    /** The frequencies of every function, in a row for each. */
    public DMatrixRMaj listFrequencies() {
        return Matrices.rows(
                frequencies,
                IntStream.range(0, size())
                        .map(index ->
                                (index < countShared() ? index : (index - countShared()) % groupSpecificCount) / 2)
                        .toArray());
    }

    /** The functions of each sample, given its {@linkplain CoordinateRanges#normalize normalised} coordinates and the index of its group. */
    public DMatrixRMaj evaluate(DMatrixRMaj points, int[] groups) {
        Heap.require(
                3.0 * groups.length * size(),
                "Holding " + size() + " basis functions of each sample",
                "Lower `basisSize`.");
        DMatrixRMaj functions = new DMatrixRMaj(groups.length, size());
        for (int row = 0; row < groups.length; row++) {
            double[] shared = Vectors.difference(
                    evaluateShared(frequencies, points, row), Matrices.rows(means, groups[row], 1).data);
            System.arraycopy(shared, 0, functions.data, row * size(), shared.length);
            System.arraycopy(
                    shared,
                    0,
                    functions.data,
                    row * size() + shared.length + groups[row] * groupSpecificCount,
                    groupSpecificCount);
        }
        return functions;
    }

    private static double[] evaluateShared(DMatrixRMaj frequencies, DMatrixRMaj points, int row) {
        double[] phases = Matrices.times(frequencies, Matrices.rows(points, row, 1).data);
        double[] functions = new double[2 * phases.length];
        Arrays.setAll(functions, index -> index % 2 == 0 ? Math.cos(phases[index / 2]) : Math.sin(phases[index / 2]));
        return functions;
    }

    /** The shortest vectors of whole numbers within these bounds, without 0 and with one of each opposite pair. */
    private static List<double[]> listLowestCycles(int[] bounds, int count) {
        int largest = Arrays.stream(bounds).max().orElseThrow();
        for (int radius = 1; ; radius += 1 + radius / 4) {
            List<double[]> cycles = listCyclesWithin(bounds, radius);
            if (cycles.size() >= count || radius >= largest * Math.sqrt(bounds.length)) {
                return cycles.stream()
                        .sorted(Comparator.comparingDouble(Vectors::norm))
                        .limit(count)
                        .toList();
            }
        }
    }

    private static List<double[]> listCyclesWithin(int[] bounds, int radius) {
        List<double[]> prefixes = List.of(new double[0]);
        for (int bound : bounds) {
            List<double[]> longer = new ArrayList<>();
            int limit = Math.min(bound, radius);
            for (double[] prefix : prefixes) {
                // The first entry that is not 0 is positive.
                for (int entry = Vectors.norm(prefix) == 0 ? 0 : -limit; entry <= limit; entry++) {
                    longer.add(Vectors.concatenate(prefix, new double[] {entry}));
                }
            }
            prefixes = longer.stream()
                    .filter(vector -> Vectors.norm(vector) <= radius)
                    .toList();
        }
        return prefixes.stream().filter(vector -> Vectors.norm(vector) > 0).toList();
    }
}
