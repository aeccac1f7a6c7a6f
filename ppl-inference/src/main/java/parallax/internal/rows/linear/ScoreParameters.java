package parallax.internal.rows.linear;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.graph.Expr;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The fitted {@link LinearScores}, as plain numbers. Without groups, there is one.
 *
 * @param groupShares the share of the training rows in each group
 * @param residualVariances the variances about the prior mean, by group and factor
 * @param totalVariances those plus the mean square of the prior mean over the group's training rows
 * @param coefficients their posterior means, with a row for each factor and a column for each basis function
 * @param covariances the posterior covariance of each factor's coefficients; none if there are no basis functions
 * @param isHalfNormal whether the scores are half-normal. These parameters are then those of the scores less their mean
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ScoreParameters(
        double[] groupShares,
        DMatrixRMaj residualVariances,
        DMatrixRMaj totalVariances,
        DMatrixRMaj coefficients,
        List<DMatrixRMaj> covariances,
        boolean isHalfNormal) {
    /** The prior mean and sd of each factor's score in one row. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record RowPrior(double[] means, double[] sds) {}

    /** A prior with mean 0 and these variances by group and factor, given the index of each training row's group. */
    public static ScoreParameters withZeroMean(DMatrixRMaj variances, int[] groups, boolean isHalfNormal) {
        double[] shares = new double[variances.numRows];
        Arrays.stream(groups).forEach(group -> shares[group] += 1.0 / groups.length);
        return new ScoreParameters(
                shares, variances, variances, new DMatrixRMaj(variances.numCols, 0), List.of(), isHalfNormal);
    }

    /** This prior about the mean that some {@code sites} are the coefficients of, given the basis functions and the group of each training row. */
    public ScoreParameters addMean(Posterior posterior, Expr sites, Dim factor, DMatrixRMaj basis, int[] groups) {
        DMatrixRMaj means = posterior.mean(sites).toMatrix(Shape.of(factor));
        List<DMatrixRMaj> estimated = estimateCovariances(posterior, sites, factor, means);
        DMatrixRMaj total = residualVariances.copy();
        for (int[] members : Grouping.groupByKey(groups.length, row -> groups[row])) {
            DMatrixRMaj rows = Matrices.rows(basis, members);
            DMatrixRMaj gram = Products.transposeTimes(rows, rows);
            for (int j = 0; j < factor.size(); j++) {
                double[] mean = Matrices.rows(means, j, 1).data;
                double square =
                        Vectors.dot(mean, Matrices.times(gram, mean)) + Vectors.dot(gram.data, estimated.get(j).data);
                total.add(groups[members[0]], j, square / rows.numRows);
            }
        }
        return new ScoreParameters(groupShares, residualVariances, total, means, estimated, isHalfNormal);
    }

    static ScoreParameters restore(ModelState state, int factorCount) {
        double[] shares = state.vector("group_shares", ModelState.ANY);
        DMatrixRMaj coefficients = state.matrix("coefficients", factorCount, ModelState.ANY);
        int size = coefficients.numCols;
        return new ScoreParameters(
                shares,
                state.matrix("residual_variances", shares.length, factorCount),
                state.matrix("total_variances", shares.length, factorCount),
                coefficients,
                state.parts("covariances", size == 0 ? 0 : factorCount).stream()
                        .map(part -> part.matrix("values", size, size))
                        .toList(),
                state.has("half_normal") && state.flag("half_normal"));
    }

    ModelState toState() {
        return ModelState.builder()
                .vector("group_shares", groupShares)
                .matrix("residual_variances", residualVariances)
                .matrix("total_variances", totalVariances)
                .matrix("coefficients", coefficients)
                .byView("covariances", covariances)
                .flag("half_normal", isHalfNormal)
                .build();
    }

    /** The sd of each factor's scores over all the training rows. */
    public double[] computePooledSds() {
        return Arrays.stream(pool(totalVariances)).map(Math::sqrt).toArray();
    }

    /** The share of each factor's variance that its prior mean explains. */
    public double[] computeMeanShares() {
        double[] residual = pool(residualVariances);
        double[] total = pool(totalVariances);
        return IntStream.range(0, total.length)
                .mapToDouble(j -> 1 - residual[j] / total[j])
                .toArray();
    }

    /** The posterior mean square of each of a factor's coefficients. */
    public double[] computeCoefficientSquares(int factor) {
        double[] squares = Matrices.diagonal(covariances.get(factor));
        Arrays.setAll(squares, index -> squares[index] + Math.pow(coefficients.get(factor, index), 2));
        return squares;
    }

    /** The prior of a row, whose sds include the uncertainty of the coefficients. */
    public RowPrior computePrior(Stratum stratum) {
        DoubleBuffer basis = covariances.isEmpty() ? null : stratum.basis();
        double[] variances = Matrices.rows(basis == null ? totalVariances : residualVariances, stratum.group(), 1).data;
        double[] means = new double[variances.length];
        if (basis != null) {
            double[] functions = new double[basis.limit()];
            basis.get(0, functions);
            means = Matrices.times(coefficients, functions);
            Arrays.setAll(
                    variances,
                    j -> variances[j] + Vectors.dot(functions, Matrices.times(covariances.get(j), functions)));
        }
        return new RowPrior(means, Arrays.stream(variances).map(Math::sqrt).toArray());
    }

    /** The prior of the listed factors, whose loadings were multiplied by {@code multipliers}. */
    ScoreParameters keeping(int[] factors, double[] multipliers) {
        double[] inverses =
                Arrays.stream(multipliers).map(multiplier -> 1 / multiplier).toArray();
        double[] squares = Vectors.product(inverses, inverses);
        return new ScoreParameters(
                groupShares,
                Matrices.scaledColumns(Matrices.columns(residualVariances, factors), squares),
                Matrices.scaledColumns(Matrices.columns(totalVariances, factors), squares),
                Matrices.scaledRows(inverses, Matrices.rows(coefficients, factors)),
                IntStream.range(0, covariances.isEmpty() ? 0 : factors.length)
                        .mapToObj(j -> {
                            DMatrixRMaj scaled = covariances.get(factors[j]).copy();
                            CommonOps_DDRM.scale(squares[j], scaled);
                            return scaled;
                        })
                        .toList(),
                isHalfNormal);
    }

    private double[] pool(DMatrixRMaj byGroup) {
        return Matrices.times(CommonOps_DDRM.transpose(byGroup, null), groupShares);
    }

    /** A posterior knows no exact covariances, so these are the mean squares of its draws about the exact means. */
    private static List<DMatrixRMaj> estimateCovariances(
            Posterior posterior, Expr coefficients, Dim factor, DMatrixRMaj means) {
        int size = means.numCols;
        List<DMatrixRMaj> deviations = IntStream.range(0, factor.size())
                .mapToObj(j -> new DMatrixRMaj(posterior.drawCount(), size))
                .toList();
        double scale = 1 / Math.sqrt(posterior.drawCount());
        posterior.forEachDraw(
                List.of(coefficients), List.of(Shape.of(factor).with(coefficients.shape())), (draw, cells) -> {
                    for (int cell = 0; cell < means.data.length; cell++) {
                        deviations.get(cell / size).set(draw, cell % size, scale * (cells[cell] - means.data[cell]));
                    }
                });
        return deviations.stream()
                .map(rows -> Products.transposeTimes(rows, rows))
                .toList();
    }
}
