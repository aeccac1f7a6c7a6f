package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.Options;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.internal.Residuals;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Svd;

/**
 * Wilks' test that a canonical correlation and all later ones are zero, by Rao's F approximation. It assumes normal data and
 * independent samples, and allows for confounds and for features that repeat others.
 *
 * @param steps one for each canonical correlation, from the largest down
 */
public record WilksTest(List<Step> steps) {
    /**
     * The test of one correlation and those after it.
     *
     * @param correlation the canonical correlation
     * @param lambda the product of 1 - r<sup>2</sup> over them
     * @param f Rao's statistic
     * @param numeratorDegrees its first degrees of freedom
     * @param denominatorDegrees its second degrees of freedom
     * @param pValue the chance of so large a statistic if they are all zero
     */
    public record Step(
            double correlation,
            double lambda,
            double f,
            double numeratorDegrees,
            double denominatorDegrees,
            double pValue) {}

    /** Copies the list. */
    public WilksTest {
        steps = List.copyOf(steps);
    }

    /** Returns whether a fit is plain CCA, to which the test applies: two centred views, and no ridge. */
    public static boolean appliesTo(FittedModel fit) {
        return fit.viewNames().size() == 2
                && fit.options().get(Options.CENTER)
                && Set.of("cca", "rcca", "mcca").contains(fit.method())
                && fit.options().toText().getOrDefault("c", "0").matches("0(,0)?");
    }

    /** Tests all canonical correlations of the views that {@code fit} was fitted to. */
    public static WilksTest of(FittedModel fit, Views views) {
        if (!appliesTo(fit) || views.size() != 2) {
            throw new BadInputException(
                    "Wilks' test is for CCA of two centred views without a ridge. Use a permutation test.");
        }
        Views complete = views.completeSamples();
        complete.forEach(view -> {
            if (!view.isComplete()) {
                throw new BadInputException("View \"" + view.name()
                        + "\" has missing cells, which Wilks' test cannot take. Use a permutation test.");
            }
        });
        Residuals residuals = new Residuals(complete.samples(), Residuals.confounds(fit, complete));
        List<DMatrixRMaj> bases = new ArrayList<>();
        for (View view : complete) {
            DMatrixRMaj values = residuals.of(fit.scaling(view.name()).apply(view));
            bases.add(Whitener.of(Products.gram(values), 1, 0).whiten(CommonOps_DDRM.transpose(values, null)));
        }
        double[] correlations =
                Svd.of(Products.timesTranspose(bases.get(0), bases.get(1))).values();
        int p = bases.get(0).numRows;
        int q = bases.get(1).numRows;
        if (p + q > residuals.rows()) {
            throw new BadInputException("The views have ranks " + p + " and " + q + ", but confounds leave only "
                    + residuals.rows() + " degrees of freedom. Use fewer features, or a ridge.");
        }
        double effective = residuals.rows() - (p + q + 1) / 2.0;
        return new WilksTest(IntStream.range(0, correlations.length)
                .mapToObj(d -> step(correlations, d, p - d, q - d, effective))
                .toList());
    }

    /** Returns each step's p-value. */
    public List<Double> pValues() {
        return steps.stream().map(Step::pValue).toList();
    }

    /** Returns a row for each step. */
    public Table toTable() {
        return Table.of(
                "component",
                IntStream.rangeClosed(1, steps.size())
                        .mapToObj(Integer::toString)
                        .toList(),
                List.of("correlation", "lambda", "f", "df1", "df2", "p_value"),
                new DMatrixRMaj(steps.stream()
                        .map(s -> new double[] {
                            s.correlation, s.lambda, s.f, s.numeratorDegrees, s.denominatorDegrees, s.pValue
                        })
                        .toArray(double[][]::new)));
    }

    private static Step step(double[] correlations, int first, double p, double q, double effective) {
        double logLambda = Arrays.stream(correlations)
                .skip(first)
                .map(r -> Math.log1p(-Math.min(1, r * r)))
                .sum();
        double root = p * q <= 2 ? 1 : Math.sqrt((p * p * q * q - 4) / (p * p + q * q - 5));
        double degrees = effective * root - p * q / 2 + 1;
        double pValue = RegularizedBeta.value(Math.exp(logLambda / root), degrees / 2, p * q / 2);
        return new Step(
                correlations[first],
                Math.exp(logLambda),
                Math.expm1(-logLambda / root) * degrees / (p * q),
                p * q,
                degrees,
                Math.max(Double.MIN_NORMAL, pValue));
    }
}
