package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.withColumn;

import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Fixtures;
import parallax.cca.Method;
import parallax.cca.Outputs;
import parallax.cca.StreamedFit;
import parallax.cca.Table;
import parallax.cca.ViewLayout;
import parallax.cca.ViewMoments;
import parallax.cca.ViewStream;
import parallax.cca.Views;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.linear.Cca;
import parallax.cca.linear.EyCca;
import parallax.cca.linear.GeneralizedCca;
import parallax.cca.linear.LinearFit;
import parallax.cca.linear.MultisetCca;
import parallax.cca.linear.Pls;
import parallax.cca.linear.RidgeCca;
import parallax.cca.linear.StochasticEyCca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.cca.robust.HuberCca;
import parallax.cca.sparse.IplsCca;
import parallax.cca.sparse.PmdCca;
import parallax.numerics.Moments;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** A fit from moments or from a stream is the fit of the rows. */
class FromMomentsTest {
    private static final Views DATA = simulated(1, 200, 2, 7, 5, 4);

    static Stream<Estimator<?>> estimators() {
        return ContractTest.estimators().filter(estimator -> estimator.method().takesMoments());
    }

    private static double tolerance(Estimator<?> estimator) {
        return estimator.options().toMap().get("tol") instanceof Double tol ? 10 * tol : 1e-8;
    }

    /** Merges the moments of random stretches of rows, and of no rows. */
    private static ViewMoments inParts(Views views, long seed) {
        Random random = new Random(seed);
        List<ViewLayout> layouts = ViewLayout.of(views);
        ViewMoments none = ViewMoments.of(layouts, Moments.of(new DMatrixRMaj(0, ViewLayout.totalWidth(layouts))));
        ViewMoments sum = none;
        for (int from = 0, to; from < views.samples(); from = to) {
            to = Math.min(views.samples(), from + 1 + random.nextInt(1 + random.nextInt(60)));
            sum = sum.merge(ViewMoments.of(
                            views.select(IntStream.range(from, to).toArray())))
                    .merge(none);
        }
        return sum;
    }

    @ParameterizedTest
    @MethodSource("estimators")
    void everyOutputIsThatOfTheRows(Estimator<?> plain) {
        Views views = ContractTest.taken(plain, withColumn(DATA, 3, x -> 0.1));
        for (Estimator<?> estimator : List.of(
                plain,
                plain.with("standardize", "true").with("center", "false"),
                plain.with("topFeatures", "4").with("scaleViews", "mean"))) {
            assertSameOutputs(
                    estimator.fit(ViewStream.of(views), Progress.NONE),
                    estimator.fit(views),
                    views,
                    tolerance(estimator));
        }
    }

    @Property(tries = 60, seed = "1")
    void anyPartitionOfAnyShapeGivesTheSameFit(@ForAll long seed) {
        Random random = new Random(seed);
        Estimator<?> estimator = List.of(
                        RidgeCca.defaults().c(0.3),
                        GeneralizedCca.defaults().c(0.1),
                        PmdCca.defaults().tau(0.6),
                        IplsCca.defaults().alpha(0.01),
                        ProbabilisticPca.defaults())
                .get(random.nextInt(5));
        Views views = ContractTest.taken(
                estimator,
                simulated(
                        seed, 10 + random.nextInt(100), 2, random.ints(2, 3, 40).toArray()));
        assertSameWeights(estimator.fit(inParts(views, seed)), estimator.fit(views), tolerance(estimator));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cca", "pls", "mcca", "gcca", "ccaey", "ppca"})
    void aHugeOffsetCostsLittlePrecision(String method) {
        Estimator<?> estimator = ClassicalEstimators.named(method).with("latentDimensions", "2");
        Views views = ContractTest.taken(estimator, DATA);
        assertSameWeights(estimator.fit(inParts(withColumn(views, 1, x -> x + 1e8), 1)), estimator.fit(views), 1e-6);
    }

    @Test
    void dependentFeaturesAndTrivialFitsAreSeenInMomentsToo() {
        Views repeated = changed(simulated(1, 80, 2, 5, 4), 0, x -> Matrices.columns(x, new int[] {0, 1, 2, 0, 1, 4}));
        LinearFit fit = Cca.defaults().fit(inParts(repeated, 2));
        assertSameWeights(fit, Cca.defaults().fit(repeated), 1e-8);
        assertThat(fit.warnings()).singleElement().asString().contains("have rank 4");
        assertRejected(() -> Cca.defaults().fit(ViewMoments.of(simulated(1, 12, 1, 7, 5))), "with only 12 samples");
    }

    @Test
    void theCountMayPassTheRangeOfAnInt() {
        ViewMoments moments = ViewMoments.of(DATA);
        for (int doubling = 0; doubling < 25; doubling++) {
            moments = moments.merge(moments);
        }
        LinearFit fit = MultisetCca.defaults().fit(moments);
        assertThat(fit.samples()).isEqualTo(200L << 25);
        assertThat(fit.eigenvalues())
                .containsExactly(MultisetCca.defaults().fit(DATA).eigenvalues(), within(1e-10));
    }

    @Test
    void batchesFromAStreamReachTheMinimumEvenIfTheRowsAreSorted() {
        Views shuffled = simulated(2, 2000, 2, 9, 6);
        Views views = shuffled.select(
                Matrices.descendingOrder(Matrices.column(shuffled.get(0).values(), 0)));
        StreamedFit<LinearFit> streamed = StochasticEyCca.defaults()
                .batchSize(200)
                .latentDimensions(2)
                .topFeatures(7)
                .standardize(true)
                .maxIter(60)
                .fit(ViewStream.of(views), Progress.NONE);
        LinearFit fit = streamed.model();
        double least = EyCca.defaults()
                .latentDimensions(2)
                .topFeatures(7)
                .standardize(true)
                .fit(views)
                .objective()
                .orElseThrow();
        assertThat(fit.objective().orElseThrow()).isBetween(least, 0.99 * least);
        assertSameOutputs(streamed, fit, views, 1e-10);
        Table residuals = fit.predict(views, "view2").sd();
        double[] errors = Vectors.difference(
                fit.predict(views, "view2").mean().column(0),
                Matrices.column(views.get(1).values(), 0));
        assertThat(residuals.get(0, 0)).isCloseTo(Vectors.norm(errors) / Math.sqrt(1999), within(1e-10));
    }

    @Test
    void whatMomentsCannotServeIsRefusedBeforeAnyRowIsRead() {
        assertThat(ContractTest.estimators()
                        .map(Estimator::method)
                        .filter(method -> !method.takesMoments())
                        .map(Method::name))
                .containsExactly("tcca", "huber", "ransac", "trimmed", "projection-pursuit", "kcca");
        assertRejected(() -> HuberCca.defaults().fit(unread(3, 3), Progress.NONE), "needs all the rows");
        assertRejected(() -> Cca.defaults().fit(unread(3, 3, 3), Progress.NONE), "exactly 2 views");
        assertRejected(() -> RidgeCca.defaults().c(0, 0, 0).fit(unread(3, 3), Progress.NONE), "has 3 values");
        assertRejected(() -> Pls.defaults().fit(unread(100_000, 3), Progress.NONE), "100003 features");
        assertRejected(() -> StochasticEyCca.defaults().batchSize(9).fit(ViewMoments.of(DATA)), "`batchSize`");
        assertRejected(
                () -> Pls.defaults().fit(ViewMoments.of(unread(1, 1).layouts(), Moments.of(new DMatrixRMaj(0, 2)))),
                "there are none");
        assertRejected(() -> ViewMoments.of(withColumn(DATA, 0, x -> x > 2 ? Double.NaN : x)), "missing values");
        assertRejected(() -> ViewMoments.of(DATA).merge(ViewMoments.of(simulated(1, 9, 1, 5, 7, 4))), "same views");
    }

    private static ViewStream unread(int... widths) {
        return new ViewStream() {
            @Override
            public List<ViewLayout> layouts() {
                return IntStream.range(0, widths.length)
                        .mapToObj(i -> new ViewLayout("view" + i, widths[i], null))
                        .toList();
            }

            @Override
            public void forEach(int rows, Consumer<Views> action, Progress progress) {
                throw new AssertionError("The rows were read.");
            }
        };
    }

    private static void assertSameOutputs(StreamedFit<?> streamed, FittedModel fit, Views views, double tolerance) {
        Outputs actual = streamed.outputs();
        Outputs expected = fit.outputs(views).with("fit_seconds", streamed.seconds());
        assertThat(actual.tables())
                .containsKeys("weights_view1", "loadings_view1")
                .doesNotContainKey("scores_view1");
        actual.tables()
                .forEach((name, table) -> assertClose(
                        table.toMatrix(), expected.tables().get(name).toMatrix(), tolerance));
        assertClose(Fixtures.scores(streamed.model(), views, 0), Fixtures.scores(fit, views, 0), 10 * tolerance);
        assertThat(actual.summary())
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> a.equals(b) || Math.abs(a - b) <= tolerance, Double.class)
                .isEqualTo(expected.summary());
    }

    private static void assertRejected(Runnable action, String cause) {
        assertThatThrownBy(action::run).isInstanceOf(BadInputException.class).hasMessageContaining(cause);
    }
}
