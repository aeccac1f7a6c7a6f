package parallax.rewrite.internal.reparameterize;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * Gathers each principal axis of estimated loadings W into one anchor row. With a Householder reflection for each axis,
 * Q = I - {@code accumulatedReflectors} {@code reflectors}' is orthogonal, and Q' W {@code rotation} is zero but for
 * anchor j's length in column j.
 *
 * <p>Anchors that are plain rows pin a rotation no better than their own noise allows, so all the other rows vary with them. These
 * pin it with the whole signal, and each factor's scale becomes one coordinate, which a diagonal metric can learn.
 */
final class HouseholderBasis {
    final int[] rows;
    final double[] lengths;
    final DMatrixRMaj rotation;
    final DMatrixRMaj reflectors;
    final DMatrixRMaj accumulatedReflectors;

    /** The loadings have a row for each feature, in units of its noise, and at least as many rows as columns. */
    HouseholderBasis(DMatrixRMaj loadings) {
        int k = loadings.numCols;
        rows = new int[k];
        lengths = new double[k];
        rotation = SymmetricEigen.of(Products.gram(loadings)).vectors();
        reflectors = loadings.createLike();
        accumulatedReflectors = loadings.createLike();
        DMatrixRMaj axes = Products.times(loadings, rotation);
        double[] signs = new double[k];
        BitSet taken = new BitSet();
        for (int j = 0; j < k; j++) {
            double[] normal = applyReflections(Matrices.column(axes, j), reflectors, accumulatedReflectors);
            taken.stream().forEach(row -> normal[row] = 0);
            rows[j] = findLargestExcluding(taken, normal);
            taken.set(rows[j]);
            lengths[j] = Vectors.norm(normal);
            // Reflecting to the far side loses no digits.
            signs[j] = normal[rows[j]] < 0 ? 1 : -1;
            normal[rows[j]] -= signs[j] * lengths[j];
            Vectors.scale(Math.sqrt(2), Vectors.normalize(normal));
            CommonOps_DDRM.insert(
                    new DMatrixRMaj(applyReflections(normal, accumulatedReflectors, reflectors)),
                    accumulatedReflectors,
                    0,
                    j);
            CommonOps_DDRM.insert(new DMatrixRMaj(normal), reflectors, 0, j);
        }
        CommonOps_DDRM.multCols(rotation, signs);
    }

    private HouseholderBasis(int rowCount, int k, Function<String, double[]> arrays) {
        rows = Arrays.stream(arrays.apply("anchor-rows"))
                .mapToInt(row -> (int) row)
                .toArray();
        lengths = arrays.apply("lengths");
        rotation = DMatrixRMaj.wrap(k, k, arrays.apply("rotation"));
        reflectors = DMatrixRMaj.wrap(rowCount, k, arrays.apply("reflectors"));
        accumulatedReflectors = DMatrixRMaj.wrap(rowCount, k, arrays.apply("accumulated-reflectors"));
    }

    /** The saved basis, or else that of {@code loadings}. It is saved whole, since an eigenvector's sign depends on the solver. */
    static HouseholderBasis resolve(DMatrixRMaj loadings, ParameterizationStore store) {
        int k = loadings.numCols;
        int size = loadings.getNumElements();
        Map<String, double[]> arrays = store.resolveAll(
                Map.of(
                        "anchor-rows",
                        k,
                        "lengths",
                        k,
                        "rotation",
                        k * k,
                        "reflectors",
                        size,
                        "accumulated-reflectors",
                        size),
                () -> new HouseholderBasis(loadings).toArrays());
        return new HouseholderBasis(loadings.numRows, k, name -> Objects.requireNonNull(arrays.get(name)));
    }

    private Map<String, double[]> toArrays() {
        return Map.of(
                "anchor-rows",
                Arrays.stream(rows).asDoubleStream().toArray(),
                "lengths",
                lengths,
                "rotation",
                rotation.data,
                "reflectors",
                reflectors.data,
                "accumulated-reflectors",
                accumulatedReflectors.data);
    }

    /** (I - a b') x. */
    private static double[] applyReflections(double[] x, DMatrixRMaj a, DMatrixRMaj b) {
        DMatrixRMaj column = new DMatrixRMaj(x);
        CommonOps_DDRM.multAdd(-1, a, Products.transposeTimes(b, column), column);
        return column.data;
    }

    private static int findLargestExcluding(BitSet taken, double[] values) {
        int best = taken.nextClearBit(0);
        for (int row = best; row < values.length; row = taken.nextClearBit(row + 1)) {
            best = Math.abs(values[row]) > Math.abs(values[best]) ? row : best;
        }
        return best;
    }
}
