package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scaled;
import static parallax.cca.Fixtures.scores;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.weights;
import static parallax.cca.Fixtures.withColumn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.data.Offset;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.Outputs;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.classical.internal.solve.Signs;
import parallax.cca.kernel.Kernel;
import parallax.cca.kernel.KernelCca;
import parallax.cca.ppca.PpcaFit;
import parallax.cca.robust.ProjectionPursuitCca;
import parallax.cca.robust.TrimmedCca;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** What every estimator promises, whatever it computes. */
class ContractTest {
    private static final Views DATA = simulated(1, 90, 2, 7, 5);

    static Stream<Estimator<?>> estimators() {
        return ClassicalEstimators.all().stream()
                .map(estimator -> switch (estimator.method().name()) {
                    case "trimmed" -> estimator;
                    case "elastic-net", "multitask-elastic-net" ->
                        estimator.with("alpha", "0.05").with("latentDimensions", "2");
                    default -> estimator.with("latentDimensions", "2");
                });
    }

    static Estimator<?> createUnpenalised(String method) {
        Estimator<?> estimator = ClassicalEstimators.named(method);
        return List.of("ipls", "waijenborg").contains(method) ? estimator.with("alpha", "0") : estimator;
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void sparseStorageGivesTheDenseResult(Estimator<?> estimator) {
        List<View> dense = new ArrayList<>();
        List<View> sparse = new ArrayList<>();
        for (View view : DATA) {
            DMatrixRMaj values = view.values();
            CommonOps_DDRM.apply(values, value -> Math.abs(value) < 0.3 ? 0 : value);
            dense.add(View.wrap(view.name(), null, null, values));
            sparse.add(View.wrap(view.name(), null, null, SparseRows.of(values)));
        }
        Views expected = taken(estimator, Views.of(dense));
        Views given = taken(estimator, Views.of(sparse));
        String name = expected.get(0).name();

        assertThat(estimator.fit(given).loadings(given, name).toMatrix().data)
                .containsExactly(
                        estimator.fit(expected).loadings(expected, name).toMatrix().data, Offset.offset(1e-5));
    }

    /** Keeps as many of the views as the estimator takes. */
    static Views taken(Estimator<?> estimator, Views views) {
        return Views.of(views.names().stream()
                .limit(estimator.method().maxViews())
                .map(views::get)
                .toList());
    }

    private static FittedModel fit(Estimator<?> estimator, Views views) {
        return estimator.fit(taken(estimator, views));
    }

    @Test
    void thereAreTwentyFiveWithDistinctNames() {
        assertThat(estimators().map(estimator -> estimator.method().name()))
                .hasSize(25)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void aFitIsLabelledRecordedAndFollowsTheSignRule(Estimator<?> estimator) {
        Views views = taken(estimator, DATA);
        FittedModel fit = estimator
                .with("seed", "5")
                .with("standardize", "false")
                .fit(views, (done, total) -> assertThat(done).isBetween(0L, total));
        assertThat(fit.seed()).isEqualTo(5);
        assertThat(estimator.options().get(Options.SEED)).isZero();
        assertThat(fit.converged()).isTrue();
        assertThat(fit.warnings()).isEmpty();
        assertThat(fit.components()).isEqualTo(estimator.options().get(Options.LATENT_DIMENSIONS));
        assertThat(fit.weights("view1").rowLabels()).isEqualTo(views.get(0).featureNames());
        assertThat(Signs.largestPositive(weights(fit, 0))).containsOnly(1);
        Outputs outputs = fit.outputs(views);
        assertThat(outputs.tables()).containsKeys("weights_view1", "loadings_view1", "scores_view1");
        outputs.tables()
                .values()
                .forEach(table ->
                        assertThat(Vectors.maxAbs(table.toMatrix().data)).isFinite());
        assertThat(Vectors.maxAbs(fit.loadings(views, "view1").toMatrix().data)).isBetween(0.3, 1.0);
        if (views.size() > 1) {
            assertThat(fit.score(views)[0])
                    .isGreaterThan(0.5)
                    .isEqualTo(fit.transform(views).pairwiseCorrelations(0).get(0, 1));
        }
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void theSameSeedGivesTheSameBitsOnAnyNumberOfThreads(Estimator<?> estimator) throws Exception {
        ForkJoinPool one = new ForkJoinPool(1);
        assertSameWeights(one.submit(() -> fit(estimator, DATA)).get(), fit(estimator, DATA), 0);
        one.shutdown();
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void aRowScoresTheSameAloneAndWithoutTheOtherViews(Estimator<?> estimator) {
        FittedModel fit = fit(estimator, DATA);
        Views alone = Views.of(DATA.select(17).get(0));
        assertClose(scores(fit, alone, 0), Matrices.rows(scores(fit, taken(estimator, DATA), 0), 17, 1), 1e-12);
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void standardisedScoresIgnoreUnitsAndOffsets(Estimator<?> estimator) {
        Views moved = withColumn(withColumn(DATA, 2, x -> 1e6 * x), 4, x -> 1e-9 * x + 1e-4);
        Estimator<?> standardised = estimator.with("standardize", "true");
        // A grid search on ranks can take another turn for a change in the last digit.
        double tolerance = estimator instanceof ProjectionPursuitCca ? 0.05 : 1e-6;
        assertClose(
                scores(fit(standardised, moved), Views.of(moved.get(0)), 0),
                scores(fit(standardised, DATA), Views.of(DATA.get(0)), 0),
                tolerance);
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void aConstantColumnIsNamedAndGetsNoWeight(Estimator<?> estimator) {
        FittedModel fit = fit(estimator, withColumn(DATA, 3, x -> 0.1));
        assertThat(Vectors.maxAbs(fit.weights("view1").row("f4"))).isZero();
        assertThat(fit.warnings()).anyMatch(warning -> warning.contains("constant") && warning.contains("\"f4\""));
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void aSampleThatLacksAViewIsLeftOutAndNamed(Estimator<?> estimator) {
        Views lacking = changed(DATA, 0, x -> {
            Arrays.fill(x.data, 0, x.numCols, Double.NaN);
            return x;
        });
        FittedModel fit = fit(estimator, lacking);
        assertSameWeights(fit, fit(estimator, DATA.select(IntStream.range(1, 90).toArray())), 0);
        assertThat(fit.warnings())
                .anyMatch(warning -> warning.contains("Left out 1 of 90") && warning.contains("\"1\""));
        assertThat(scores(fit, taken(estimator, lacking), 0).get(0, 0)).isNaN();
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void aMissingCellIsFilledOrRefusedWithTheMethodsThatTakeIt(Estimator<?> estimator) {
        Views incomplete = taken(estimator, changed(DATA, 0, x -> {
            x.set(4, 2, Double.NaN);
            return x;
        }));
        FittedModel complete = fit(estimator, DATA);
        if (List.of("ppca", "huber", "ransac", "trimmed", "projection-pursuit")
                .contains(estimator.method().name())) {
            assertRejected(() -> estimator.fit(incomplete), "row 5 in column 3");
            assertRejected(() -> complete.transform(incomplete), "row 5 in column 3");
            assertRejected(() -> complete.transform(incomplete), "such as mcca, pmd");
            return;
        }
        FittedModel filled = estimator.fit(incomplete);
        assertThat(filled.warnings()).singleElement().asString().contains("lacks 1 of its 630 cells");
        assertThat(filled.score(incomplete)[0]).isCloseTo(complete.score(DATA)[0], within(0.01));
        assertThat(complete.score(incomplete)[0]).isCloseTo(complete.score(DATA)[0], within(0.01));
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void badInputIsRefusedWithItsCause(Estimator<?> estimator) {
        assertRejected(() -> estimator.fit(estimator.method().minViews() == 1 ? DATA : Views.of(DATA.get(0))), "takes");
        assertRejected(() -> fit(estimator, DATA.select(3)), "at least 2 samples");
        Views rankTwo = changed(DATA, 0, x -> Matrices.columns(x, new int[] {0, 1, 0, 1, 0}));
        Estimator<?> linear = estimator instanceof KernelCca kernel ? kernel.kernel(Kernel.LINEAR) : estimator;
        assertRejected(() -> fit(linear.with("latentDimensions", "3"), rankTwo), "`latentDimensions`");
        for (Option<?> option : estimator.options().declared()) {
            // The name of a view is checked only by the fit.
            assertRejected(() -> fit(estimator.with(option.name(), "?"), DATA), option.toString());
            if (option.accepted().contains("one for each")) {
                String value = String.join(
                        ",",
                        Collections.nCopies(
                                3,
                                option.accepted().startsWith("one of")
                                        ? option.defaultText()
                                        : option.accepted().contains("whole") ? "2" : "0.5"));
                assertRejected(() -> fit(estimator.with(option.name(), value), DATA), option + " has 3 values");
            }
        }
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void anInterruptStopsTheFit(Estimator<?> estimator) {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> fit(estimator, DATA)).isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cca",
                "rcca",
                "mcca",
                "gcca",
                "tcca",
                "ccaey",
                "stochastic-ccaey",
                "ipls",
                "waijenborg",
                "huber",
                "projection-pursuit"
            })
    void anAutomaticCorrelationOfOneIsRefused(String method) {
        Estimator<?> estimator = createUnpenalised(method);
        assertRejected(() -> estimator.fit(reference("wide")), "has rank 49 with only 50 samples");
        assertRejected(() -> estimator.fit(simulated(1, 12, 1, 7, 5)), "have ranks 7 and 5 with only 12 samples");
        assertThat(estimator.fit(simulated(1, 13, 1, 7, 5)).components()).isOne();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tcca",
                "stochastic-ccaey",
                "elastic-net",
                "omp",
                "pmd",
                "admm",
                "ipls",
                "sar",
                "projection-pursuit"
            })
    void reachingTheCapIsFlagged(String method) {
        FittedModel fit = ClassicalEstimators.named(method)
                .with("maxIter", "1")
                .with("tol", "0")
                .fit(reference("three"));
        assertThat(fit.converged()).isFalse();
        assertThat(fit.warnings()).singleElement().asString().contains("`maxIter`");
    }

    @Property(tries = 600, seed = "1")
    void awkwardDataGiveFiniteWeightsOrAClearError(@ForAll @IntRange(max = 1_000_000) int seed) {
        Random random = new Random(seed);
        Estimator<?> estimator = ClassicalEstimators.all()
                .get(random.nextInt(25))
                .with("center", String.valueOf(random.nextInt(5) > 0))
                .with("standardize", String.valueOf(random.nextInt(3) == 0));
        for (String penalty : List.of("c", "alpha", "tau")) {
            if (estimator.options().declared().stream().map(Option::name).anyMatch(penalty::equals)
                    && random.nextBoolean()) {
                estimator = estimator.with(penalty, String.valueOf(Math.pow(10, -random.nextInt(4))));
            }
        }
        if (!(estimator instanceof TrimmedCca)) {
            estimator = estimator.with("latentDimensions", String.valueOf(1 + random.nextInt(3)));
        }
        Views views = simulated(
                seed,
                2 + random.nextInt(random.nextBoolean() ? 8 : 40),
                2,
                random.ints(2 + random.nextInt(2), 1, 10).toArray());
        int width = views.get(0).features();
        double unit = Math.pow(1e6, random.nextInt(5) - 2);
        views = switch (random.nextInt(8)) {
            case 0 -> scaled(views, unit);
            case 1 -> withColumn(views, 0, x -> unit * x);
            case 2 -> withColumn(views, 0, x -> x + 1e9);
            case 3 -> withColumn(views, 0, x -> x > 2 ? 1 : 0);
            case 4 ->
                changed(
                        views,
                        0,
                        x -> Matrices.columns(
                                x, random.ints(width + 2, 0, width).toArray()));
            case 5 ->
                views.select(random.ints(views.samples(), 0, views.samples()).toArray());
            case 6 ->
                changed(views, 0, x -> {
                    Arrays.setAll(x.data, cell -> cell % width > 0 && random.nextBoolean() ? Double.NaN : x.data[cell]);
                    return x;
                });
            default -> views;
        };
        views = taken(estimator, views);
        try {
            FittedModel fit = estimator.fit(views);
            fit.outputs(views)
                    .tables()
                    .values()
                    .forEach(table ->
                            assertThat(Vectors.maxAbs(table.toMatrix().data)).isFinite());
            assertThat(Vectors.maxAbs(weights(fit, 0).data) > 0 || fit instanceof PpcaFit)
                    .isTrue();
        } catch (BadInputException exception) {
            assertThat(exception)
                    .hasMessageNotContaining("NaN")
                    .hasMessageNotContaining("overflow")
                    .hasMessageEndingWith(".");
        }
    }

    private static void assertRejected(Runnable action, String cause) {
        assertThatThrownBy(action::run).isInstanceOf(BadInputException.class).hasMessageContaining(cause);
    }
}
