package parallax.numerics.internal.statistics;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/**
 * A centred and scaled view of data, without a copy: selected rows, each less a centre, with a factor for every row and column. The
 * centre is subtracted cell by cell, before any sum, so a large offset costs no precision. It keeps the arrays that it
 * is given, and changes none.
 */
public final class CentredRows implements LazyMatrix {
    /** This many cells of a row, with their centres and sums, stay in the fastest cache. */
    private static final int CHUNK_SIZE = 1024;

    private final LazyMatrix source;

    /** The cells of the source, if it stores them densely. */
    private final double @Nullable [] cells;

    private final int width;
    private final int[] rows;
    private final double[] rowFactors;
    private final double[] centre;
    private final double[] columnFactors;

    private CentredRows(LazyMatrix source, int[] rows, double[] rowFactors, double[] centre, double[] columnFactors) {
        this.source = source;
        this.cells = source.findStorage().map(matrix -> matrix.data).orElse(null);
        this.width = centre.length;
        this.rows = rows;
        this.rowFactors = rowFactors;
        this.centre = centre;
        this.columnFactors = columnFactors;
    }

    /** Returns (data - centre) diag(factors). */
    public static CentredRows of(DMatrixRMaj data, double[] centre, double[] factors) {
        return of(LazyMatrix.of(data), centre, factors);
    }

    /** Returns (data - centre) diag(factors). */
    public static CentredRows of(LazyMatrix data, double[] centre, double[] factors) {
        return new CentredRows(data, Matrices.indices(data.rows()), Vectors.filled(data.rows(), 1), centre, factors);
    }

    /** Returns the data as they are. */
    public static CentredRows of(DMatrixRMaj data) {
        return of(LazyMatrix.of(data));
    }

    /** Returns the data as they are. */
    public static CentredRows of(LazyMatrix data) {
        return of(data, new double[data.columns()], Vectors.filled(data.columns(), 1));
    }

    /** Returns the rows that have weight, each multiplied by the root of its weight. */
    public CentredRows weighted(double[] weights) {
        int[] kept = new int[rows.length];
        double[] factors = new double[rows.length];
        int count = 0;
        for (int i = 0; i < rows.length; i++) {
            if (weights[i] > 0) {
                kept[count] = rows[i];
                factors[count++] = rowFactors[i] * Math.sqrt(weights[i]);
            }
        }
        return new CentredRows(
                source, Arrays.copyOf(kept, count), Arrays.copyOf(factors, count), centre, columnFactors);
    }

    /** Returns the listed rows. */
    public CentredRows select(int[] indices) {
        int[] kept = new int[indices.length];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = rows[indices[i]];
        }
        return new CentredRows(source, kept, Matrices.entries(rowFactors, indices), centre, columnFactors);
    }

    /** Returns these rows about their own weighted mean, which makes a constant column exactly zero. */
    public CentredRows recentred() {
        if (rows.length == 0) {
            return this;
        }
        double[] mean = new double[width];
        read(0, 0, mean);
        double[] shift =
                new CentredRows(source, rows, rowFactors, mean, Vectors.filled(width, 1)).transposeTimes(rowFactors);
        Vectors.addScaled(1 / Vectors.dot(rowFactors, rowFactors), shift, mean);
        return about(mean);
    }

    /** Returns these rows about another centre, in the data's units. */
    public CentredRows about(double[] newCentre) {
        return new CentredRows(source, rows, rowFactors, newCentre, columnFactors);
    }

    /** Returns what is subtracted from each row, in the data's units. */
    public double[] centre() {
        return centre.clone();
    }

    /** Returns this matrix with each column multiplied by its factor. */
    public CentredRows scaled(double[] factors) {
        return new CentredRows(source, rows, rowFactors, centre, Vectors.product(columnFactors, factors));
    }

    @Override
    public int rows() {
        return rows.length;
    }

    @Override
    public int columns() {
        return width;
    }

    @Override
    public void copy(Block block, DMatrixRMaj out, int outColumn) {
        int from = block.column();
        double[] chunkCentre = Arrays.copyOfRange(centre, from, from + block.columns());
        double[] factors = Arrays.copyOfRange(columnFactors, from, from + block.columns());
        double[] chunk = new double[block.columns()];
        for (int i = 0; i < block.rows(); i++) {
            read(block.row() + i, from, chunk);
            centreAndScale(chunk, chunkCentre, factors, rowFactors[block.row() + i]);
            System.arraycopy(chunk, 0, out.data, i * out.numCols + outColumn, chunk.length);
        }
    }

    /** Java 17 vectorises a loop only if all its arrays share one index, which outweighs the cost of copying a chunk of the row. */
    private void read(int row, int from, double[] chunk) {
        if (cells != null) {
            System.arraycopy(cells, rows[row] * width + from, chunk, 0, chunk.length);
        } else {
            source.copy(new Block(rows[row], 1, from, chunk.length), DMatrixRMaj.wrap(1, chunk.length, chunk), 0);
        }
    }

    private static void centreAndScale(double[] chunk, double[] chunkCentre, double[] factors, double factor) {
        for (int j = 0; j < chunk.length; j++) {
            chunk[j] = (chunk[j] - chunkCentre[j]) * factors[j] * factor;
        }
    }

    /** Returns column {@code j}. */
    public double[] column(int j) {
        double[] column = new double[rows.length];
        for (int i = 0; i < column.length; i++) {
            double cell = cells != null ? cells[rows[i] * width + j] : source.get(rows[i], j);
            column[i] = (cell - centre[j]) * columnFactors[j] * rowFactors[i];
        }
        return column;
    }

    /** Returns Xw. */
    public double[] times(double[] w) {
        return timesEach(new double[][] {w})[0];
    }

    /** Returns Xw for each w, from one pass over the data. */
    public double[][] timesEach(double[][] weights) {
        if (cells == null) {
            DMatrixRMaj products = Products.times(this, Matrices.ofColumns(width, weights));
            return IntStream.range(0, weights.length)
                    .mapToObj(d -> Matrices.column(products, d))
                    .toArray(double[][]::new);
        }
        double[] dense = cells;
        double[][] scaled = new double[weights.length][];
        Arrays.setAll(scaled, d -> Vectors.product(weights[d], columnFactors));
        double[][] products = new double[weights.length][rows.length];
        Parallel.split(rows.length, (long) rows.length * width, (from, to) -> {
            for (int i = from; i < to; i += 4) {
                for (int d = 0; d < scaled.length; d++) {
                    dotFourRows(dense, i, to - 1, scaled[d], products[d]);
                }
            }
        });
        return products;
    }

    /** Four rows share each load of the centre and the weights; a short last group repeats row {@code last}. */
    private void dotFourRows(double[] cells, int first, int last, double[] w, double[] product) {
        int second = Math.min(first + 1, last);
        int third = Math.min(first + 2, last);
        int fourth = Math.min(first + 3, last);
        int a = rows[first] * width;
        int b = rows[second] * width;
        int c = rows[third] * width;
        int d = rows[fourth] * width;
        double sumA = 0;
        double sumB = 0;
        double sumC = 0;
        double sumD = 0;
        for (int j = 0; j < width; j++) {
            double chunkCentre = centre[j];
            sumA += (cells[a + j] - chunkCentre) * w[j];
            sumB += (cells[b + j] - chunkCentre) * w[j];
            sumC += (cells[c + j] - chunkCentre) * w[j];
            sumD += (cells[d + j] - chunkCentre) * w[j];
        }
        product[first] = sumA * rowFactors[first];
        product[second] = sumB * rowFactors[second];
        product[third] = sumC * rowFactors[third];
        product[fourth] = sumD * rowFactors[fourth];
    }

    /** Returns X't. */
    public double[] transposeTimes(double[] t) {
        return transposeTimesEach(new double[][] {t})[0];
    }

    /** Returns X't for each t, from one pass over the data. */
    public double[][] transposeTimesEach(double[][] targets) {
        double[] sums;
        if (width > rows.length) {
            sums = new double[targets.length * width];
            Parallel.split(
                    width,
                    (long) rows.length * sums.length,
                    (from, to) -> addBlock(new Block(0, rows.length, from, to - from), targets, sums));
        } else {
            sums = Parallel.sum(
                    rows.length,
                    targets.length * width,
                    (from, to, sum) -> addBlock(new Block(from, to - from, 0, width), targets, sum));
        }
        double[][] products = new double[targets.length][];
        for (int d = 0; d < products.length; d++) {
            products[d] = targets.length == 1 ? sums : Arrays.copyOfRange(sums, d * width, (d + 1) * width);
        }
        return products;
    }

    private void addBlock(Block block, double[][] targets, double[] sum) {
        for (int done = 0; done < block.columns(); done += CHUNK_SIZE) {
            addChunks(
                    new Block(
                            block.row(),
                            block.rows(),
                            block.column() + done,
                            Math.min(CHUNK_SIZE, block.columns() - done)),
                    targets,
                    sum);
        }
    }

    private void addChunks(Block block, double[][] targets, double[] sum) {
        int from = block.column();
        double[] chunkCentre = Arrays.copyOfRange(centre, from, from + block.columns());
        double[] chunk = new double[block.columns()];
        double[][] sums = new double[targets.length][block.columns()];
        for (int i = block.row(); i < block.row() + block.rows(); i++) {
            read(i, from, chunk);
            for (int d = 0; d < sums.length; d++) {
                addCentred(targets[d][i] * rowFactors[i], chunk, chunkCentre, sums[d]);
            }
        }
        for (int d = 0; d < sums.length; d++) {
            for (int j = 0; j < chunk.length; j++) {
                sum[d * width + from + j] = sums[d][j] * columnFactors[from + j];
            }
        }
    }

    private static void addCentred(double factor, double[] chunk, double[] chunkCentre, double[] sum) {
        for (int j = 0; j < chunk.length; j++) {
            sum[j] += factor * (chunk[j] - chunkCentre[j]);
        }
    }

    /** Returns the sum of squares of each column. */
    public double[] squaredNorms() {
        return Parallel.sum(rows.length, width, (from, to, sum) -> {
            double[] row = new double[width];
            for (int i = from; i < to; i++) {
                read(i, 0, row);
                centreAndScale(row, centre, columnFactors, rowFactors[i]);
                for (int j = 0; j < width; j++) {
                    sum[j] += row[j] * row[j];
                }
            }
        });
    }
}
