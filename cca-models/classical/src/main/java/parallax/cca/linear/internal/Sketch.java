package parallax.cca.linear.internal;

import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.cca.ViewLayout;
import parallax.cca.ViewMoments;
import parallax.cca.ViewStream;
import parallax.cca.Views;
import parallax.cca.internal.data.ColumnSummary;
import parallax.numerics.Moments;
import parallax.numerics.MomentsAccumulator;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.PivotedCholesky;
import parallax.numerics.internal.linalg.Triangular;
import parallax.numerics.internal.statistics.CentredRows;
import parallax.numerics.internal.statistics.PseudoRows;
import parallax.numerics.internal.statistics.RunningVariance;

/**
 * What is known of a stream whose covariance would be too large: each feature's mean and variance, and its covariance
 * with a few scores.
 */
public final class Sketch {
    private static final double ROUNDING = 1e-13;

    private final ViewStream stream;
    private final double[] means;
    private final RunningVariance moments;

    private Sketch(ViewStream stream, RunningVariance moments) {
        this.stream = stream;
        this.moments = moments;
        means = IntStream.range(0, ViewLayout.totalWidth(stream.layouts()))
                .mapToDouble(moments::getMean)
                .toArray();
    }

    /** Learns the means and variances in one pass. */
    public static Sketch of(ViewStream stream, Progress progress) {
        RunningVariance moments = new RunningVariance(ViewLayout.totalWidth(stream.layouts()));
        stream.forEach(
                block -> {
                    ColumnSummary summary = ColumnSummary.of(ViewLayout.join(block));
                    moments.addBlock(block.samples(), summary.means(), summary.scatters());
                },
                progress);
        ViewMoments.requireSamples((double) moments.getCount());
        return new Sketch(stream, moments);
    }

    /** Returns the number of samples. */
    public double count() {
        return (double) moments.getCount();
    }

    /** Returns pseudo-rows that are good only for their means and variances. */
    public Views createPseudoRows() {
        return createPseudoRows(new DMatrixRMaj(0, means.length));
    }

    /**
     * Returns, from one more pass, pseudo-rows on which these scores also have their true covariances, with each other and
     * with every feature.
     *
     * @param scores linear functions of a block's rows, with a column for each
     */
    public Views createPseudoRows(Function<Views, DMatrixRMaj> scores, int columns, Progress progress) {
        DMatrixRMaj products = new DMatrixRMaj(columns, means.length);
        MomentsAccumulator ofScores = new MomentsAccumulator(columns);
        double[] ones = Vectors.filled(means.length, 1);
        stream.forEach(
                block -> {
                    DMatrixRMaj z = scores.apply(block);
                    ofScores.add(Moments.of(z));
                    CommonOps_DDRM.addEquals(
                            products,
                            Products.transposeTimes(
                                    LazyMatrix.of(z), CentredRows.of(ViewLayout.join(block), means, ones)));
                },
                progress);
        // The features' coordinates in an orthonormal basis of the scores.
        PivotedCholesky basis = PivotedCholesky.of(ofScores.moments().scatter(), ROUNDING);
        DMatrixRMaj coordinates = Matrices.rows(products, basis.pivots());
        Triangular.solveLower(Matrices.rows(basis.root(), basis.pivots()), coordinates);
        return createPseudoRows(coordinates);
    }

    /** The rows hold only part of each feature's variance, so their views are given all of it. */
    private Views createPseudoRows(DMatrixRMaj coordinates) {
        DMatrixRMaj rows = PseudoRows.addMean(coordinates, count(), means);
        double[] scatters = new double[means.length];
        Arrays.setAll(scatters, j -> rows.numRows * moments.getVariance(j));
        return ViewLayout.split(
                stream.layouts(), rows, new ColumnSummary(Vectors.filled(means.length, rows.numRows), means, scatters));
    }
}
