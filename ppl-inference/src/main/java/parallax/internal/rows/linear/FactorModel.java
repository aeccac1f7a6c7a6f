package parallax.internal.rows.linear;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Normal;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Capacitance;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * One set of parameters for every view, and what it says about the factors of rows of data.
 *
 * @param variation null if all rows have these parameters. Otherwise rows need the model that {@link #standardize} gives
 * @param halfNormalCount how many of the first factors have a {@link HalfNormalPrior}, in a model that {@link #standardize} gave
 */
public record FactorModel(
        List<ViewParameters> views, @Nullable RowVariation variation, int halfNormalCount) {
    /**
     * The normal distribution of z given the observed cells, for rows that share its covariance.
     *
     * @param logDensities those of each row's observed cells; a lower bound if some are not Gaussian
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Conditional(DMatrixRMaj means, DMatrixRMaj covariance, double[] logDensities) {}

    /**
     * The log of the prior times some cells' likelihood: for each row, constant + projected z - z' precision z / 2, less
     * the prior's normalising constant.
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Quadratic(DMatrixRMaj precision, DMatrixRMaj projected, double[] constants) {
        /** The distribution that it describes, with the log of its integral; NaN if it has overflowed. */
        public Conditional normalised() {
            Capacitance capacitance =
                    new Capacitance(precision.copy(), 0); // The precision already includes the prior's.
            DMatrixRMaj means = capacitance.solveRows(projected);
            double logDeterminant = capacitance.computeLogDeterminant();
            int k = means.numCols;
            double[] logs = new double[means.numRows];
            Arrays.setAll(
                    logs,
                    row -> constants[row]
                            + (Vectors.dot(projected.data, row * k, means.data, row * k, k) - logDeterminant) / 2);
            return new Conditional(means, capacitance.computeInverse(), logs);
        }

        /** The quadratic in the first {@code count} factors, with the others integrated out. Its constants are arbitrary. */
        public Quadratic marginalize(int count) {
            if (count == precision.numRows) {
                return this;
            } else if (count == 0) {
                return new Quadratic(new DMatrixRMaj(0, 0), new DMatrixRMaj(projected.numRows, 0), constants);
            }
            Conditional joint = normalised();
            DMatrixRMaj marginal =
                    new Capacitance(CommonOps_DDRM.extract(joint.covariance, 0, count, 0, count), 0).computeInverse();
            return new Quadratic(
                    marginal, Products.times(Matrices.firstColumns(joint.means, count), marginal), constants);
        }
    }

    /** A model whose parameters hold for all rows. */
    public FactorModel(List<ViewParameters> views) {
        this(views, null);
    }

    /** A model that is not standardised. */
    public FactorModel(List<ViewParameters> views, @Nullable RowVariation variation) {
        this(views, variation, 0);
    }

    /** The model of the rows of one stratum, in terms of their standardised scores. */
    public FactorModel standardize(Stratum stratum) {
        return variation == null
                ? this
                : new FactorModel(
                        variation.standardize(views, stratum),
                        null,
                        hasHalfNormalScores() ? variation.scores().residualVariances().numCols : 0);
    }

    /** The model of each group's standardised scores, with any prior mean integrated out; without groups, that of all rows. */
    public List<FactorModel> listGroups() {
        return IntStream.range(0, variation == null ? 1 : variation.countGroups())
                .mapToObj(group -> standardize(new Stratum(group, null)))
                .toList();
    }

    /** Whether the scores are half-normal, so that no two rows share a posterior covariance. */
    public boolean hasHalfNormalScores() {
        return variation != null && variation.scores().isHalfNormal();
    }

    public int factors() {
        return views.get(0).loadings().numCols;
    }

    public int[] findNonZeroFactors() {
        List<double[]> norms = views.stream()
                .map(view -> CentredRows.of(view.loadings()).squaredNorms())
                .toList();
        return IntStream.range(0, factors())
                .filter(factor -> norms.stream().anyMatch(view -> view[factor] > 0))
                .toArray();
    }

    public FactorModel keeping(int[] factors, double[] signs) {
        return new FactorModel(
                views.stream().map(view -> view.keeping(factors, signs)).toList(),
                variation == null ? null : variation.keeping(factors, signs));
    }

    /** The same model, in which each view's row effect is one more factor, after the others. {@link #given} and {@link #givenOnly} need that form. */
    public FactorModel appendRowEffects() {
        int count = countRowEffects(views);
        return count == 0
                ? this
                : new FactorModel(
                        IntStream.range(0, views.size())
                                .mapToObj(index ->
                                        views.get(index).appendFactors(count, countRowEffects(views.subList(0, index))))
                                .toList(),
                        variation);
    }

    private static int countRowEffects(List<ViewParameters> views) {
        return (int) views.stream().filter(view -> view.rowEffectSd() > 0).count();
    }

    public Conditional given(MissingnessPatterns.Batch batch) {
        int rows = batch.rows().length;
        Quadratic sum = createPrior(rows);
        List<MissingnessPatterns.Cells> others = new ArrayList<>();
        for (MissingnessPatterns.Cells cells : batch.views()) {
            ViewParameters view = views.get(cells.view());
            if (view.likelihood() == CellLikelihood.GAUSSIAN) {
                add(view.whiten(cells.features(), cells.values()), sum, Products::times);
            } else {
                others.add(cells);
            }
        }
        Conditional normal =
                others.isEmpty() ? sum.normalised() : new LocalVariationalStep(this, others, sum).converge();
        return halfNormalCount == 0 ? normal : HalfNormalPrior.apply(normal, halfNormalCount);
    }

    /** The prior times the likelihood of one view's cells, or an approximation to that if they are not Gaussian. */
    public Quadratic givenOnly(MissingnessPatterns.Cells cells) {
        Quadratic sum = createPrior(cells.values().numRows);
        ViewParameters view = views.get(cells.view());
        if (view.likelihood() != CellLikelihood.GAUSSIAN) {
            return new LocalVariationalStep(this, List.of(cells), sum).fitQuadratic();
        }
        // This is part of a fit, which has already paid for loading OpenBLAS.
        add(view.whiten(cells.features(), cells.values()), sum, (a, b) -> Products.repeated(a, false, b));
        return sum;
    }

    public Quadratic createPrior(int rows) {
        return new Quadratic(CommonOps_DDRM.identity(factors()), new DMatrixRMaj(rows, factors()), new double[rows]);
    }

    private static void add(ViewParameters.Whitened white, Quadratic sum, BinaryOperator<DMatrixRMaj> multiply) {
        CommonOps_DDRM.addEquals(
                sum.precision, multiply.apply(CommonOps_DDRM.transpose(white.loadings(), null), white.loadings()));
        CommonOps_DDRM.addEquals(sum.projected, multiply.apply(white.residuals(), white.loadings()));
        int features = white.residuals().numCols;
        double[] residuals = white.residuals().data;
        double logNormaliser = white.logDeterminant() + features * Normal.LOG_TWO_PI;
        for (int row = 0; row < sum.constants.length; row++) {
            int first = row * features;
            sum.constants[row] -= (logNormaliser + Vectors.dot(residuals, first, residuals, first, features)) / 2;
        }
    }
}
