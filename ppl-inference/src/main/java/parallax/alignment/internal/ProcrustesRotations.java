package parallax.alignment.internal;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.NormOps_DDRM;
import org.ejml.dense.row.SpecializedOps_DDRM;
import parallax.Progress;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.ColumnMatching;

/** Finds the orthogonal matrix that aligns each draw of stacked loadings.  */
final class ProcrustesRotations {
    private static final int MAX_ROUNDS = 100;

    /** Well under the Monte Carlo error of a mean of draws. */
    private static final double TOLERANCE = 1e-4;

    /** A factor is active in a site if it has at least this share of the sum of squares of that site's loadings. */
    private static final double ACTIVE_SHARE = 0.01;

    private final List<DMatrixRMaj> draws;
    private final int[] rowsPerSite;
    private final int k;
    private final double meanSumOfSquares;
    private final DMatrixRMaj[] rotations;

    /** Each draw's permutation, with signs, which initialises its rotation. */
    private final DMatrixRMaj[] orders;

    ProcrustesRotations(
            List<DMatrixRMaj> draws,
            int[] rowsPerSite,
            FactorSymmetry symmetry,
            boolean factorsHaveScales,
            boolean varimax) {
        this.draws = draws;
        this.rowsPerSite = rowsPerSite;
        k = draws.get(0).numCols;
        rotations = new DMatrixRMaj[draws.size()];
        DMatrixRMaj identity = CommonOps_DDRM.identity(k);
        // The unaligned mean is near zero, so one draw is the first reference.
        DMatrixRMaj reference = draws.get(draws.size() - 1);
        boolean rotates = symmetry == FactorSymmetry.ROTATION;
        boolean reorders = rotates ? factorsHaveScales : symmetry != FactorSymmetry.SIGNS;
        if (reorders) {
            reference = converge(
                    reference,
                    (draw, target) -> ColumnMatching.of(target, draws.get(draw)).apply(identity));
        } else {
            Arrays.fill(rotations, identity);
        }
        List<int[]> groups = !rotates
                ? IntStream.range(0, k).mapToObj(factor -> new int[] {factor}).toList()
                : reorders ? groupByActivity(reference) : List.of(Matrices.indices(k));

        orders = rotations.clone();

        DMatrixRMaj mean = converge(reference, (draw, target) -> findBestRotation(draw, target, groups));
        meanSumOfSquares = Vectors.dot(mean.data, mean.data);
        DMatrixRMaj orientation =
                Orientation.of(mean, groups, varimax, symmetry != FactorSymmetry.SIGNS, rowsPerSite[0]);
        DMatrixRMaj finalOrder = ColumnMatching.of(orientation, identity).apply(identity);
        for (int draw = 0; draw < rotations.length; draw++) {
            rotations[draw] = Products.times(rotations[draw], orientation);
            orders[draw] = Products.times(orders[draw], finalOrder);
        }
    }

    /** The sum of squares of the mean of the aligned draws. */
    double getMeanSumOfSquares() {
        return meanSumOfSquares;
    }

    /** For each draw, its rotation and then its permutation without signs. */
    double[][] getRotationsByDraw() {
        double[][] rows = new double[rotations.length][2 * k * k];
        for (int draw = 0; draw < rows.length; draw++) {
            for (int cell = 0; cell < k * k; cell++) {
                rows[draw][cell] = rotations[draw].get(cell);
                rows[draw][k * k + cell] = Math.abs(orders[draw].get(cell));
            }
        }
        return rows;
    }

    /** Aligns every draw to the reference and takes their mean as the next, until that converges. */
    private DMatrixRMaj converge(DMatrixRMaj start, BiFunction<Integer, DMatrixRMaj, DMatrixRMaj> rotationTowards) {
        DMatrixRMaj reference = start;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            Progress.stopIfInterrupted();
            DMatrixRMaj target = reference;
            DMatrixRMaj mean = computeRotatedMean(draw -> rotationTowards.apply(draw, target));
            boolean settled = SpecializedOps_DDRM.diffNormF(mean, reference) <= TOLERANCE * NormOps_DDRM.normF(mean);
            reference = mean;
            if (settled) {
                break;
            }
        }
        return reference;
    }

    /** Sets each draw's rotation, and returns the mean of the rotated draws. */
    private DMatrixRMaj computeRotatedMean(IntFunction<DMatrixRMaj> rotationOf) {
        int rows = draws.get(0).numRows;
        return DMatrixRMaj.wrap(rows, k, Parallel.sum(rotations.length, rows * k, (from, to, mean) -> {
            DMatrixRMaj rotated = new DMatrixRMaj(rows, k);
            for (int draw = from; draw < to; draw++) {
                rotations[draw] = rotationOf.apply(draw);
                Products.multiply(draws.get(draw), false, rotations[draw], false, rotated);
                Vectors.addScaled(1.0 / rotations.length, rotated.data, mean);
            }
        }));
    }

    private DMatrixRMaj findBestRotation(int draw, DMatrixRMaj reference, List<int[]> groups) {
        DMatrixRMaj overlap =
                Products.transposeTimes(orders[draw], Products.repeated(draws.get(draw), true, reference));
        return Products.times(
                orders[draw],
                Orientation.withinGroups(
                        k,
                        groups,
                        group -> Orientation.nearestOrthogonal(
                                CommonOps_DDRM.extract(overlap, group, group.length, group, group.length, null))));
    }

    private List<int[]> groupByActivity(DMatrixRMaj mean) {
        BitSet[] activeIn = new BitSet[k];
        Arrays.setAll(activeIn, factor -> new BitSet());
        int first = 0;
        for (int site = 0; site < rowsPerSite.length; site++) {
            DMatrixRMaj squares = Products.gram(CommonOps_DDRM.extract(mean, first, first + rowsPerSite[site], 0, k));
            for (int factor = 0; factor < k; factor++) {
                activeIn[factor].set(site, squares.get(factor, factor) >= ACTIVE_SHARE * CommonOps_DDRM.trace(squares));
            }
            first += rowsPerSite[site];
        }
        return Arrays.stream(activeIn)
                .distinct()
                .map(sites -> IntStream.range(0, k)
                        .filter(factor -> activeIn[factor].equals(sites))
                        .toArray())
                .toList();
    }
}
