package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import parallax.Progress;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Prediction;
import parallax.cca.StreamedFit;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.ViewMoments;
import parallax.cca.ViewStream;
import parallax.cca.Views;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.linear.LinearFit;
import parallax.cca.linear.Pls;
import parallax.cca.linear.StochasticEyCca;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.statistics.Statistics;

/** Each preparation is compared with a plain fit of data that the test transformed itself. */
class ViewPreparationTest {
    private static final List<String> NAMES = List.of("p", "q", "r", "s");
    private static final double[][] FIRST = drawLogNormal(1);
    private static final double[][] SECOND = drawLogNormal(2);
    private static final Views GIVEN = join(FIRST, SECOND);
    private static final Views BY_HAND = join(
            mapRows(FIRST, row -> Arrays.stream(row).map(x -> Math.log(x + 0.5)).toArray()),
            mapRows(SECOND, ViewPreparationTest::computeLogRatios));
    private static final Pls TRANSFORMING =
            Pls.defaults().logViews("a").clrViews("b").pseudocount(0.5, 0);

    private static double[][] drawLogNormal(long seed) {
        Random shared = new Random(0);
        Random own = new Random(seed);
        return IntStream.range(0, 60)
                .mapToDouble(row -> shared.nextGaussian())
                .mapToObj(z -> IntStream.range(0, 4)
                        .mapToDouble(j -> Math.exp(j * z / 3 + own.nextGaussian() / 2))
                        .toArray())
                .toArray(double[][]::new);
    }

    private static double[] computeLogRatios(double[] row) {
        double geometricMean = Math.pow(Arrays.stream(row).reduce(1, (a, b) -> a * b), 1.0 / row.length);
        return Arrays.stream(row).map(x -> Math.log(x / geometricMean)).toArray();
    }

    private static double[][] mapRows(double[][] rows, UnaryOperator<double[]> function) {
        return Arrays.stream(rows).map(double[]::clone).map(function).toArray(double[][]::new);
    }

    private static Views join(double[][] first, double[][] second) {
        return Views.of(View.of("a", null, NAMES, first), View.of("b", null, NAMES, second));
    }

    private static Views replaceCell(int view, double value) {
        double[][][] cells = {mapRows(FIRST, row -> row), mapRows(SECOND, row -> row)};
        cells[view][6][2] = value;
        return join(cells[0], cells[1]);
    }

    private static void assertClose(Table actual, Table expected) {
        assertThat(actual.toMatrix().data).containsExactly(expected.toMatrix().data, within(1e-8));
    }

    @Test
    void logarithmsPrecedeTheFilterAndApplyToNewSamplesByName() {
        LinearFit fit = TRANSFORMING.topFeatures(2).fit(GIVEN);
        LinearFit expected = Pls.defaults().topFeatures(2).fit(BY_HAND);
        View reordered = View.of("b", null, List.of("s", "extra", "r", "q", "p"), mapRows(SECOND, row ->
                new double[] {row[3], -1, row[2], row[1], row[0]}));

        assertClose(fit.transform(GIVEN).toTable(), expected.transform(BY_HAND).toTable());
        assertClose(
                fit.transform(Views.of(reordered)).view("b"),
                expected.transform(BY_HAND).view("b"));
    }

    @Test
    void aLogViewIsPredictedAsALogNormalAndALogRatioViewOnItsOwnScale() {
        LinearFit fit = TRANSFORMING.fit(GIVEN);
        LinearFit plain = Pls.defaults().fit(BY_HAND);
        Prediction logs = plain.predict(BY_HAND, "a");
        Random random = new Random(3);
        double[] draws = new double[100_000];
        Arrays.setAll(draws, i -> Math.exp(logs.mean().get(5, 3) + logs.sd().get(5, 3) * random.nextGaussian()) - 0.5);
        double sd = Math.sqrt(Statistics.variance(draws));

        assertThat(fit.predict(GIVEN, "a").mean().get(5, 3))
                .isCloseTo(Arrays.stream(draws).average().orElseThrow(), within(4 * sd / Math.sqrt(draws.length)));
        assertThat(fit.predict(GIVEN, "a").sd().get(5, 3)).isCloseTo(sd, within(0.03 * sd));
        assertThat(fit.predictInterval(GIVEN, "a", 0.9).upper().get(5, 3))
                .isCloseTo(
                        Math.exp(plain.predictInterval(BY_HAND, "a", 0.9)
                                        .upper()
                                        .get(5, 3))
                                - 0.5,
                        within(1e-9));
        assertClose(fit.predict(GIVEN, "b").mean(), plain.predict(BY_HAND, "b").mean());
        assertClose(fit.impute(GIVEN, "b").mean(), plain.impute(BY_HAND, "b").mean());
        assertThat(fit.impute(GIVEN, "a").mean().get(5, 3)).isEqualTo(FIRST[5][3]);
    }

    @Test
    void onlyTheNamedViewIsStandardised() {
        LinearFit fit = Pls.defaults().standardize(true).standardizeViews("b").fit(GIVEN);

        assertThat(fit.scaling("a").scales()).containsOnly(1);
        assertThat(fit.scaling("b").variances()).containsOnly(1);
        assertThatThrownBy(() -> Pls.defaults().standardizeViews("c").fit(GIVEN))
                .hasMessageContaining("`standardizeViews` names view \"c\"");
    }

    @Test
    void aStreamIsTransformedAsItPassesAndMomentsAreRefused() {
        for (Estimator<?> plain : List.of(
                Pls.defaults(), StochasticEyCca.defaults().c(0.1).batchSize(20).maxIter(20))) {
            Estimator<?> transforming =
                    plain.with("logViews", "a").with("clrViews", "b").with("pseudocount", "0.5,0");
            StreamedFit<?> streamed = transforming.fit(ViewStream.of(GIVEN), Progress.NONE);
            StreamedFit<?> expected = plain.fit(ViewStream.of(BY_HAND), Progress.NONE);
            FittedModel model = streamed.model();

            assertClose(
                    model.transform(GIVEN).toTable(),
                    expected.model().transform(BY_HAND).toTable());
            assertClose(
                    model.loadings(streamed.standIns(), "b"), expected.model().loadings(expected.standIns(), "b"));
        }
        assertThatThrownBy(() -> TRANSFORMING.fit(ViewMoments.of(GIVEN))).hasMessageContaining("need the rows");
    }

    @Test
    void aPermutationTestTransformsOnce() {
        PermutationTest test = PermutationTest.defaults().permutations(19);

        assertThat(test.test(TRANSFORMING, GIVEN).statistics().get(0))
                .isCloseTo(test.test(Pls.defaults(), BY_HAND).statistics().get(0), within(1e-9));
    }

    @Test
    void aSparseViewGivesTheDenseResult() {
        double[][] counts =
                mapRows(FIRST, row -> Arrays.stream(row).map(Math::floor).toArray());
        Views sparse = Views.of(View.wrap("a", null, NAMES, SparseRows.of(new DMatrixRMaj(counts))), GIVEN.get("b"));
        Pls estimator = Pls.defaults().logViews("a").pseudocount(1);

        assertClose(
                estimator.fit(sparse).weights("a"),
                estimator.fit(join(counts, SECOND)).weights("a"));
    }

    @Test
    void aCellWithoutALogarithmIsNamedWithTheRemedy() {
        assertThatThrownBy(() -> TRANSFORMING.fit(replaceCell(1, 0)))
                .hasMessageContainingAll("View \"b\"", "row 7", "\"r\"", "is 0", "`pseudocount`");
        assertThatThrownBy(() -> TRANSFORMING.fit(GIVEN).transform(replaceCell(0, -0.1)))
                .hasMessageContainingAll("View \"a\"", "row 7", "negative");
        assertThatThrownBy(() -> TRANSFORMING.fit(GIVEN).transform(replaceCell(1, Double.NaN)))
                .hasMessageContainingAll("row 7", "whole row");
        assertThatThrownBy(() -> TRANSFORMING.clrViews("a").fit(GIVEN)).hasMessageContaining("in both");
        assertThatThrownBy(() -> Pls.defaults().pseudocount(1).fit(GIVEN))
                .hasMessageContaining("no view has a logarithm");
    }
}
