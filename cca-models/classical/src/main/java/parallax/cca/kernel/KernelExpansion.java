package parallax.cca.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/** One view's scores as functions of a row x on the fitted scale: k(x, landmarks) coefficients - offsets. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record KernelExpansion(KernelFunction kernel, DMatrixRMaj landmarks, DMatrixRMaj coefficients, double[] offsets) {
    /** The most rows at which gradients are taken. */
    private static final int MAX_GRADIENT_ROWS = 256;

    /** Returns the expansion of {@code weights} on the coordinates of a map, about their {@code means}. */
    static KernelExpansion of(FeatureMap map, double[] means, DMatrixRMaj weights) {
        return new KernelExpansion(
                map.kernel(),
                map.landmarks(),
                map.lift().apply(weights),
                Products.times(DMatrixRMaj.wrap(1, means.length, means), weights).data);
    }

    static KernelExpansion restore(ModelState state, int featureCount, int componentCount) {
        DMatrixRMaj landmarks = state.matrix("landmarks", ModelState.ANY, featureCount);
        return new KernelExpansion(
                KernelFunction.restore(state),
                landmarks,
                state.matrix("coefficients", landmarks.numRows, componentCount),
                state.vector("offsets", componentCount));
    }

    ModelState toState() {
        return kernel.save(ModelState.builder())
                .matrix("landmarks", landmarks)
                .matrix("coefficients", coefficients)
                .vector("offsets", offsets)
                .build();
    }

    DMatrixRMaj computeScores(CentredRows rows) {
        DMatrixRMaj scores = FeatureMap.mapBlocks(
                rows,
                offsets.length,
                block -> Products.repeated(kernel.evaluate(block, landmarks), false, coefficients));
        Arrays.setAll(scores.data, cell -> scores.data[cell] - offsets[cell % offsets.length]);
        return scores;
    }

    /**
     * Returns the root mean square of each score's derivative for each feature, over evenly spaced rows, with the sign of its
     * mean. The mean itself is zero for a symmetric dependence, such as a square.
     */
    DMatrixRMaj computeSensitivities(CentredRows rows) {
        int count = Math.min(rows.rows(), MAX_GRADIENT_ROWS);
        int[] spaced = IntStream.range(0, count)
                .map(index -> (int) ((long) index * rows.rows() / count))
                .toArray();
        List<DMatrixRMaj> gradients =
                kernel.computeGradients(rows.select(spaced).toMatrix(), landmarks, coefficients);
        double[][] sensitivities = new double[gradients.size()][];
        for (int d = 0; d < sensitivities.length; d++) {
            double[] sums = CommonOps_DDRM.sumCols(gradients.get(d), null).data;
            double[] squares = CentredRows.of(gradients.get(d)).squaredNorms();
            Arrays.setAll(squares, j -> Math.copySign(Math.sqrt(squares[j] / count), sums[j]));
            sensitivities[d] = squares;
        }
        return Matrices.ofColumns(rows.columns(), sensitivities);
    }

    KernelExpansion flip(double[] signs) {
        return new KernelExpansion(
                kernel, landmarks, Matrices.scaledColumns(coefficients, signs), Vectors.product(offsets, signs));
    }
}
