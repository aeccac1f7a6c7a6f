package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.StreamedTable.LowRankFactors;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.SurrogateFamily;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Conjugate-computation variational inference (Khan and Lin 2017). Each predictor f of a {@link CellDensity} is taken to be normal, with
 * its mean and variance under the approximation. The density is replaced by shift f - curvature f^2 / 2, which has the same derivatives by those.
 */
public final class QuadratureFamily implements SurrogateFamily {
    /** A variance is a difference of moments, and this share of the second one is above its rounding error. */
    private static final double MIN_RELATIVE_VARIANCE = 1e-13;

    private static final double MIN_VARIANCE = 1e-16;

    /** Keeps a predictor near its initial value in the first sweep. */
    private static final double INITIAL_CURVATURE = 100;

    /** Smaller tables stay in the cache, so storing them is faster than computing them twice in a sweep. */
    private static final int MIN_STREAMED_CELLS = 200_000;

    /** A narrower table is no larger than the factors of its moments. */
    private static final int MIN_STREAMED_SIDE = 64;

    private final String siteName;
    private final List<Predictor> predictors;
    private final ExpectedLogDensity density;

    /** What a predictor is to its density, which decides how it starts. */
    public enum Role {
        /** The predictor with the most cells. It starts where each cell's density is highest. */
        PRIMARY,
        /** A scale of the data. It starts as if the primary predictor were zero. */
        SCALE,
        /** A function of point estimates, which has no variance and starts at its initial value. */
        FIXED,
        /** Any other, which starts at zero. */
        OTHER
    }

    /** The nodes of a predictor's coefficients. The first predictor's shift has this family, and all others are its dependents. */
    public record Predictor(int shiftId, int curvatureId, Role role) {}

    public QuadratureFamily(String siteName, CellDensity density, List<Predictor> predictors) {
        this(siteName, ExpectedLogDensity.of(density), predictors);
    }

    private QuadratureFamily(String siteName, ExpectedLogDensity density, List<Predictor> predictors) {
        this.siteName = siteName;
        this.predictors = predictors;
        this.density = density;
    }

    @Override
    public boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE;
    }

    @Override
    public String describe(Node node, Elbo elbo) {
        return "took natural-gradient steps for the density of \"" + siteName + "\", " + density.description()
                + (isStreamed(node, elbo) ? ", a block of rows at a time" : "");
    }

    @Override
    public List<Integer> getDependents() {
        return predictors.stream()
                .flatMap(predictor -> Stream.of(predictor.shiftId, predictor.curvatureId))
                .skip(1)
                .toList();
    }

    @Override
    public boolean canSelect(Dim dim) {
        return density.density().shape().dims().stream().skip(1).noneMatch(dim::equals);
    }

    @Override
    public SurrogateFamily select(Dim dim, int[] indices) {
        return dim.name().equals(density.row().name())
                ? new QuadratureFamily(siteName, density.selectRows(indices), predictors)
                : this;
    }

    @Override
    public boolean isStreamed(Node node, Elbo elbo) {
        Shape shape = node.shape();
        return shape.rank() == 2
                && density.density().shape().rank() == 2
                && shape.cells() >= MIN_STREAMED_CELLS
                && shape.dims().stream().allMatch(dim -> dim.size() >= MIN_STREAMED_SIDE)
                && node.multiplicity() == 1
                && predictors.get(0).role == Role.PRIMARY
                && predictors.stream()
                        .skip(1)
                        .allMatch(other -> elbo.node(other.shiftId).shape().rank() < 2)
                && listTables(elbo).stream()
                        .allMatch(table -> !elbo.termsOf(table.id()).isEmpty()
                                && elbo.termsOf(table.id()).stream().allMatch(term -> term.separates(table)));
    }

    /** The nodes of the first predictor's shift and curvature. */
    private List<Node> listTables(Elbo elbo) {
        return List.of(elbo.node(predictors.get(0).shiftId), elbo.node(predictors.get(0).curvatureId));
    }

    private List<List<LowRankFactors>> factorizeMessages(Elbo elbo, VariationalPosterior approximation) {
        return listTables(elbo).stream()
                .map(table -> elbo.termsOf(table.id()).stream()
                        .flatMap(term -> term.factorize(table, approximation).stream())
                        .toList())
                .toList();
    }

    @Override
    public void prefetch(Node node, Node receiver, Elbo elbo, VariationalPosterior approximation) {
        // The initial pseudo-data is stored.
        if (approximation.get(node.id()).expected(Statistic.VALUE).stream instanceof StreamedCoefficients.Table table) {
            table.getCoefficients()
                    .prefetch(
                            factorizeMessages(elbo, approximation),
                            !receiver.shape().contains(node.shape().get(0)));
        }
    }

    @Override
    public VariationalPosterior update(Node node, Elbo elbo, VariationalPosterior approximation, double stepSize) {
        int streamedCount = isStreamed(node, elbo) ? 1 : 0;
        List<double[]> means = new ArrayList<>(Collections.nCopies(streamedCount, new double[0]));
        List<double[]> variances = new ArrayList<>(means);
        for (Predictor predictor : predictors.subList(streamedCount, predictors.size())) {
            double[] mean = elbo.message(predictor.shiftId, Statistic.VALUE, approximation).cells;
            double[] variance = elbo.message(predictor.curvatureId, Statistic.VALUE, approximation).cells;
            convertToVariances(mean, variance, 0, mean.length);
            means.add(mean);
            variances.add(variance);
        }
        List<double[]> moments = Monomial.joined(means, variances);
        StreamedCoefficients streamed = streamedCount == 0
                ? null
                : new StreamedCoefficients(density, factorizeMessages(elbo, approximation), moments);
        ExpectedLogDensity.Result result = streamed == null ? density.evaluate(moments) : streamed.getResult();
        VariationalPosterior updated = approximation;
        if (streamed != null) {
            int[] sizes = node.sizes(Statistic.VALUE);
            updated = withCoefficients(
                    0,
                    DenseArray.streamed(sizes, streamed.new Table(0)),
                    DenseArray.streamed(sizes, streamed.new Table(1)),
                    result.value(),
                    updated);
        }
        for (int index = streamedCount; index < predictors.size(); index++) {
            double[] shift = result.gradients().get(index);
            double[] curvature = result.gradients().get(predictors.size() + index);
            // A point estimate has no precision to which a negative curvature could be added.
            if (predictors.get(index).role == Role.FIXED) {
                Arrays.setAll(curvature, cell -> -Math.abs(curvature[cell]));
            }
            convertToCoefficients(means.get(index), shift, curvature, 0, shift.length);
            updated = withCoefficients(index, shift, curvature, result.value(), elbo, updated);
        }
        return updated;
    }

    /** Overwrites a range of the messages to a curvature, which are minus half of the second moments, with variances. */
    static void convertToVariances(double[] means, double[] messages, int from, int to) {
        for (int cell = from; cell < to; cell++) {
            messages[cell] = computeVariance(means[cell], -2 * messages[cell]);
        }
    }

    private static double computeVariance(double mean, double square) {
        return Math.max(square - mean * mean, MIN_RELATIVE_VARIANCE * square + MIN_VARIANCE);
    }

    /** Overwrites a range of the gradients by the means with shifts, and those by the variances with curvatures. */
    static void convertToCoefficients(double[] means, double[] byMean, double[] byVariance, int from, int to) {
        for (int cell = from; cell < to; cell++) {
            double curvature = -2 * byVariance[cell];
            byVariance[cell] = curvature;
            byMean[cell] += curvature * means[cell];
        }
    }

    /** Starts from Gaussian pseudo-data, much as iteratively reweighted least squares starts from the link of the data. */
    @Override
    public VariationalPosterior initialize(Node node, Elbo elbo, VariationalPosterior approximation) {
        List<double[]> means = predictors.stream()
                .map(predictor -> predictor.role == Role.FIXED
                        ? elbo.message(predictor.shiftId, Statistic.VALUE, approximation).cells
                        : new double[elbo.node(predictor.shiftId).shape().size()])
                .toList();
        List<double[]> variances = means.stream()
                .map(mean -> Arrays.stream(mean)
                        .map(cell -> computeVariance(cell, cell * cell))
                        .toArray())
                .toList();
        VariationalPosterior started = approximation;
        // The primary predictor is the first, and its search needs the scales.
        for (int index = predictors.size() - 1; index >= 0; index--) {
            Role role = predictors.get(index).role;
            double[] curvature = role == Role.PRIMARY || role == Role.SCALE
                    ? new CellModeSearch(density, Monomial.joined(means, variances), index).run()
                    : Vectors.filled(means.get(index).length, INITIAL_CURVATURE);
            started = withCoefficients(
                    index, Vectors.product(curvature, means.get(index)), curvature, Double.NaN, elbo, started);
        }
        return started;
    }

    private VariationalPosterior withCoefficients(
            int index,
            double[] shift,
            double[] curvature,
            double expectation,
            Elbo elbo,
            VariationalPosterior approximation) {
        int[] sizes = elbo.node(predictors.get(index).shiftId).sizes(Statistic.VALUE);
        return withCoefficients(
                index, DenseArray.wrap(sizes, shift), DenseArray.wrap(sizes, curvature), expectation, approximation);
    }

    private VariationalPosterior withCoefficients(
            int index, DenseArray shift, DenseArray curvature, double expectation, VariationalPosterior approximation) {
        Predictor predictor = predictors.get(index);
        return approximation
                .with(
                        predictor.shiftId,
                        Expectations.auxiliary(Map.of(Statistic.VALUE, shift), index == 0 ? expectation : 0))
                .with(predictor.curvatureId, Expectations.auxiliary(Map.of(Statistic.VALUE, curvature), 0));
    }
}
