package parallax.internal.rows.linear;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;

/** The loadings W of some cells of one row. They are stored by factor, in chunks that stay in the cache, so that the JIT vectorises their products. */
final class CellLoadings {
    private static final int CHUNK_CELLS = 256;

    private final int factorCount;
    private final int cellCount;

    /** By chunk, factor and cell. Zero factors fill the last group of four. */
    private final double[][][] chunks;

    /** Takes the loadings of the observed features of each view, in order. */
    CellLoadings(FactorModel model, List<MissingnessPatterns.Cells> views) {
        factorCount = model.factors();
        cellCount = views.stream().mapToInt(cells -> cells.features().length).sum();
        chunks = new double[(cellCount + CHUNK_CELLS - 1) / CHUNK_CELLS][][];
        double[] zeros = new double[CHUNK_CELLS];
        for (int chunk = 0; chunk < chunks.length; chunk++) {
            chunks[chunk] = new double[(factorCount + 3) / 4 * 4][];
            for (int factor = 0; factor < chunks[chunk].length; factor++) {
                chunks[chunk][factor] = factor < factorCount ? new double[getLength(chunk)] : zeros;
            }
        }
        int cell = 0;
        for (MissingnessPatterns.Cells cells : views) {
            double[] loadings = model.views().get(cells.view()).loadings().data;
            for (int feature : cells.features()) {
                double[][] chunk = chunks[cell / CHUNK_CELLS];
                for (int factor = 0; factor < factorCount; factor++) {
                    chunk[factor][cell % CHUNK_CELLS] = loadings[feature * factorCount + factor];
                }
                cell++;
            }
        }
    }

    private int getLength(int chunk) {
        return Math.min(CHUNK_CELLS, cellCount - chunk * CHUNK_CELLS);
    }

    /** Writes the mean and the variance of each cell of W z, given those of z. */
    void project(double[] mean, DMatrixRMaj covariance, double[] means, double[] variances) {
        int paddedCount = chunks[0].length;
        double[] paddedMean = Arrays.copyOf(mean, paddedCount);
        // The lower triangle, with each entry off the diagonal doubled.
        double[][] triangle = new double[factorCount][paddedCount];
        for (int a = 0; a < factorCount; a++) {
            for (int b = 0; b <= a; b++) {
                triangle[a][b] = (a == b ? 1 : 2) * covariance.unsafe_get(a, b);
            }
        }
        double[] sums = new double[getLength(0)];
        double[] squares = new double[sums.length];
        for (int chunk = 0; chunk < chunks.length; chunk++) {
            int length = getLength(chunk);
            combine(chunks[chunk], paddedMean, factorCount, sums, length);
            System.arraycopy(sums, 0, means, chunk * CHUNK_CELLS, length);
            Arrays.fill(squares, 0);
            for (int a = 0; a < factorCount; a++) {
                combine(chunks[chunk], triangle[a], a + 1, sums, length);
                addProducts(sums, chunks[chunk][a], squares, length);
            }
            System.arraycopy(squares, 0, variances, chunk * CHUNK_CELLS, length);
        }
    }

    /** Overwrites {@code sums} with a linear combination of the first {@code count} columns. */
    private static void combine(double[][] columns, double[] weights, int count, double[] sums, int length) {
        Arrays.fill(sums, 0);
        for (int first = 0; first < count; first += 4) {
            double[] a = columns[first];
            double[] b = columns[first + 1];
            double[] c = columns[first + 2];
            double[] d = columns[first + 3];
            double weightA = weights[first];
            double weightB = weights[first + 1];
            double weightC = weights[first + 2];
            double weightD = weights[first + 3];
            for (int cell = 0; cell < length; cell++) {
                sums[cell] += weightA * a[cell] + weightB * b[cell] + (weightC * c[cell] + weightD * d[cell]);
            }
        }
    }

    private static void addProducts(double[] x, double[] y, double[] sums, int length) {
        for (int cell = 0; cell < length; cell++) {
            sums[cell] += x[cell] * y[cell];
        }
    }

    /** Adds W' {@code shifts} to {@code projected}, and W' diag({@code curvatures}) W to the symmetric {@code precision}. */
    void addQuadratic(double[] shifts, double[] curvatures, double[] projected, DMatrixRMaj precision) {
        double[] weights = new double[getLength(0)];
        double[] weighted = new double[weights.length];
        double[][] sums = new double[factorCount + 1][chunks[0].length];
        for (int chunk = 0; chunk < chunks.length; chunk++) {
            int length = getLength(chunk);
            System.arraycopy(shifts, chunk * CHUNK_CELLS, weights, 0, length);
            addDots(weights, chunks[chunk], factorCount, sums[factorCount], length);
            System.arraycopy(curvatures, chunk * CHUNK_CELLS, weights, 0, length);
            for (int a = 0; a < factorCount; a++) {
                Arrays.fill(weighted, 0);
                addProducts(weights, chunks[chunk][a], weighted, length);
                addDots(weighted, chunks[chunk], a + 1, sums[a], length);
            }
        }
        Vectors.addScaled(1, sums[factorCount], projected);
        for (int a = 0; a < factorCount; a++) {
            for (int b = 0; b < factorCount; b++) {
                precision.add(a, b, sums[Math.max(a, b)][Math.min(a, b)]);
            }
        }
    }

    /** Adds the inner products of {@code x} with at least the first {@code count} columns. Four at a time hide the latency of the sums. */
    private static void addDots(double[] x, double[][] columns, int count, double[] sums, int length) {
        for (int first = 0; first < count; first += 4) {
            double[] a = columns[first];
            double[] b = columns[first + 1];
            double[] c = columns[first + 2];
            double[] d = columns[first + 3];
            double sumA = 0;
            double sumB = 0;
            double sumC = 0;
            double sumD = 0;
            for (int cell = 0; cell < length; cell++) {
                sumA += x[cell] * a[cell];
                sumB += x[cell] * b[cell];
                sumC += x[cell] * c[cell];
                sumD += x[cell] * d[cell];
            }
            sums[first] += sumA;
            sums[first + 1] += sumB;
            sums[first + 2] += sumC;
            sums[first + 3] += sumD;
        }
    }
}
