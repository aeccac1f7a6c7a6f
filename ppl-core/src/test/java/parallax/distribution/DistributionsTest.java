package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.graph.Numbers.assertClose;
import static parallax.graph.Numbers.assertGradient;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.Numbers;
import parallax.model.Model;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** What every distribution in {@link Table} must do. */
class DistributionsTest {
    private static final String ALL = "parallax.distribution.Table#all";
    private static final int DRAWS = 8000;

    /**
     * By the Dvoretzky-Kiefer-Wolfowitz inequality, which holds for counts too, a right sampler strays this far from its
     * CDF with probability under 1e-5. Over about 100 statistics, a new seed so raises a false alarm once in 1000 runs.
     */
    private static final double MAX_CDF_DISTANCE = Math.sqrt(Math.log(2 / 1e-5) / (2 * DRAWS));

    private static Expr siteDensity(Distribution distribution, Tensor data) {
        return Model.of(m -> m.observe("y", distribution, Expr.of(data)))
                .trace()
                .site("y")
                .logDensity();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void theDensityMatchesTheReference(DistributionCase row) {
        Tensor points = row.points();
        assertClose(
                siteDensity(row.known(), points).value().toArray(),
                DistributionCase.map(points, row.logDensity()),
                1e-8);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void theCompiledGradientMatchesFiniteDifferences(DistributionCase row) {
        Tensor points = row.points();
        Expr numbers = Expr.variable("numbers", row.numbers().shape());
        Expr total = siteDensity(row.given(numbers), points).sum();
        double expected =
                Arrays.stream(DistributionCase.map(points, row.logDensity())).sum();
        assertClose(assertGradient(total, numbers, row.numbers().toArray()), expected, 1e-8);

        if (row.known().support() instanceof Support.Continuous support) {
            Tensor free = support.unconstrain(Expr.of(row.draws(5))).value();
            Expr x = Expr.variable("free", free.shape());
            assertGradient(row.known().logDensity(support.constrain(x).value()).sum(), x, free.toArray());
        }
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void drawsMatchTheReferenceCdf(DistributionCase row) {
        Tensor draws = row.draws(DRAWS);
        assertThat(row.known().support().contains(Expr.of(draws)).isAll(1)).isTrue();
        for (DistributionCase.Statistic statistic : row.statistics()) {
            double[] sorted = DistributionCase.map(draws, statistic.of());
            Arrays.sort(sorted);
            for (int rank = 0; rank < DRAWS; rank += DRAWS / 40) {
                double x = sorted[rank];
                double share = Arrays.stream(sorted).filter(draw -> draw <= x).count() / (double) DRAWS;
                assertThat(share)
                        .as("share up to %s", x)
                        .isCloseTo(statistic.reference().below(x), within(MAX_CDF_DISTANCE));
            }
        }
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void parametersMayVaryByRowAndARowMayBeMissing(DistributionCase row) {
        Tensor points = row.points();
        Dim dim = points.shape().get(0);
        int eventSize = points.size() / dim.size();
        Tensor incomplete = Tensor.generate(points.shape(), cell -> cell < eventSize ? Double.NaN : points.cell(cell));
        Tensor byRow = row.numbers().arranged(Shape.of(dim).with(row.numbers().shape()));
        Expr numbers = Expr.variable("numbers", byRow.shape());
        Distribution distribution = row.given(numbers);
        assertThat(distribution.batchShape()).isEqualTo(Shape.of(dim));

        Expr logDensity = siteDensity(distribution, incomplete);
        double[] expected = DistributionCase.map(points, row.logDensity());
        expected[0] = 0;
        assertClose(Numbers.evaluate(logDensity, numbers, byRow.toArray()), expected, 1e-8);
        double[] gradient = Numbers.evaluate(
                Gradients.of(logDensity.sum(), List.of(numbers)).get(0), numbers, byRow.toArray());
        assertThat(Arrays.stream(gradient).boxed()).allMatch(Double::isFinite);
        assertThat(Arrays.stream(gradient).limit(row.numbers().size()).boxed()).allMatch(derivative -> derivative == 0);

        Model prior = Model.of(m -> m.sample("x", row.given(Expr.of(byRow))));
        assertThat(prior.simulate(1).get("x").shape()).isEqualTo(points.shape());
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void anInfiniteValueIsRefusedByName(DistributionCase row) {
        Tensor points = row.points();
        Tensor corrupted = Tensor.generate(
                points.shape(), cell -> cell == points.size() - 1 ? Double.POSITIVE_INFINITY : points.cell(cell));
        assertThatThrownBy(() -> siteDensity(row.known(), corrupted))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(
                        "Site \"y\"", "value[" + (points.shape().get(0).size() - 1), "Infinity");
    }

    static Stream<DistributionCase> nonCentrable() {
        return Table.all().filter(row -> row.known() instanceof NonCentrable);
    }

    @ParameterizedTest
    @MethodSource("nonCentrable")
    void nonCentringPreservesTheDistribution(DistributionCase row) {
        Model model = Model.of(m -> m.sample("x", row.known(), m.dim("row", 5)));
        assertClose(model.nonCentre("x").simulate(3).get("x").toArray(), standardDrawsMapped(row, model), 1e-12);
    }

    /** The same noise through the distribution itself, which is what the standard site's name selects. */
    private static double[] standardDrawsMapped(DistributionCase row, Model model) {
        Shape shape = model.trace().site("x").shape();
        Expr draw = row.known().draw(Noise.of("x_standard", shape));
        return Graphs.evaluate(List.of(draw), Map.of(), new Randomness(3))
                .get(0)
                .arranged(shape)
                .toArray();
    }
}
