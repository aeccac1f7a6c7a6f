package parallax.cca.classical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.changed;
import static parallax.cca.Fixtures.scaled;
import static parallax.cca.Fixtures.simulated;
import static parallax.cca.Fixtures.withColumn;
import static parallax.cca.classical.ContractTest.taken;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Option;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.classical.internal.ClassicalEstimators;
import parallax.cca.linear.Cca;
import parallax.cca.linear.EyCca;
import parallax.cca.linear.StochasticEyCca;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/** Extreme data and options, and many threads: the answer is right, or the error is clear. */
class StressTest {
    private static final String ALL = "parallax.cca.classical.ContractTest#estimators";
    private static final Views DATA = simulated(3, 120, 2, 7, 5);
    private static final List<String> EXTREMES =
            List.of("0", "1e-300", "1e-12", "0.999999999999", "1", "2", "1e12", "1e300", "2147483647");

    /** At their largest, these ask for that much work. */
    private static final List<String> EFFORT =
            List.of("maxIter", "maxTrials", "nStarts", "nRestarts", "nLambda", "admmIter");

    @Test
    void theDescentOnOneBatchStopsOnlyAtTheMinimumFromAnyStart() {
        double canonical = Cca.defaults().fit(DATA).score(DATA)[0];
        for (int seed = 0; seed < 100; seed++) {
            assertThat(StochasticEyCca.defaults().seed(seed).fit(DATA).score(DATA)[0])
                    .isCloseTo(canonical, within(1e-4));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cca", "rcca", "mcca", "gcca", "ccaey", "stochastic-ccaey", "ipls", "waijenborg"})
    void unpenalisedMethodsFindTheCanonicalCorrelationInAnyUnitsAndWithRedundantColumns(String method) {
        double canonical = Cca.defaults().fit(DATA).score(DATA)[0];
        Views redundant = changed(DATA, 0, x -> Matrices.columns(x, new int[] {0, 0, 1, 2, 3, 4, 5, 6, 6, 6}));
        for (Views views : List.of(
                scaled(DATA, 1e-12),
                scaled(DATA, 1e12),
                withColumn(withColumn(DATA, 0, x -> 1e12 * x), 1, x -> 1e-12 * x),
                withColumn(DATA, 2, x -> x + 1e10),
                withColumn(withColumn(redundant, 0, x -> 1e6 * x), 9, x -> 7))) {
            FittedModel fit = ContractTest.createUnpenalised(method).fit(views);
            assertThat(fit.score(views)[0]).isCloseTo(canonical, within(1e-4));
            assertThat(fit.converged()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"pls", "plsey", "tcca", "pmd", "span", "parkhomenko", "omp", "sar", "huber", "projection-pursuit"
            })
    void methodsWithoutAUnitIgnoreTheScaleOfTheData(String method) {
        Estimator<?> estimator = ClassicalEstimators.named(method);
        double expected = estimator.fit(DATA).score(DATA)[0];
        for (double unit : new double[] {0x1p-40, 0x1p40}) {
            Views views = scaled(DATA, unit);
            assertThat(estimator.fit(views).score(views)[0]).isCloseTo(expected, within(1e-6));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-12, 1e12})
    void theNoiseOfPpcaFollowsTheUnits(double unit) {
        Views one = Views.of(DATA.get(0));
        assertThat(ProbabilisticPca.defaults()
                                .fit(scaled(one, unit))
                                .distribution()
                                .sigma2()
                        / (unit * unit))
                .isCloseTo(ProbabilisticPca.defaults().fit(one).distribution().sigma2(), within(1e-10));
    }

    @Test
    void stochasticStepsSuitUnlikeUnitsAndARareFeature() {
        Views views = withColumn(
                withColumn(simulated(4, 3000, 2, 7, 5), 0, x -> 1e4 * x), 1, x -> Math.abs(x) < 2e-3 ? 50 : 0);
        for (double c : new double[] {0, 0.1}) {
            double least = EyCca.defaults().c(c).fit(views).objective().orElseThrow();
            assertThat(StochasticEyCca.defaults()
                            .c(c)
                            .batchSize(50)
                            .fit(views)
                            .objective()
                            .orElseThrow())
                    .isBetween(least, 0.98 * least);
        }
    }

    @Property(tries = 1500, seed = "2")
    void extremeOptionsGiveFiniteTablesOrAClearError(@ForAll long seed) {
        Random random = new Random(seed);
        Estimator<?> estimator = ContractTest.estimators().toList().get(random.nextInt(25));
        Views views = taken(
                estimator,
                simulated(
                        seed,
                        2 + random.nextInt(30),
                        2,
                        random.ints(2 + random.nextInt(2), 1, 8).toArray()));
        views = scaled(views, Math.pow(1e6, random.nextInt(5) - 2));
        List<Option<?>> options = new ArrayList<>(estimator.options().declared());
        Collections.shuffle(options, random);
        for (Option<?> option : options.subList(0, 4)) {
            try {
                String value = EXTREMES.get(random.nextInt(EXTREMES.size() - (EFFORT.contains(option.name()) ? 1 : 0)));
                estimator =
                        estimator.with(option.name(), option.isFlag() ? String.valueOf(random.nextBoolean()) : value);
            } catch (BadInputException outOfRange) {
                assertThat(outOfRange).hasMessageContaining(option.toString());
            }
        }
        try {
            for (Table table : estimator.fit(views).outputs(views).tables().values()) {
                assertThat(Vectors.maxAbs(table.toMatrix().data))
                        .as("%s on %s", estimator, views)
                        .isFinite();
            }
        } catch (BadInputException exception) {
            assertThat(exception)
                    .as("%s on %s", estimator, views)
                    .hasMessageNotContaining("NaN")
                    .hasMessageEndingWith(".");
        }
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void threadsShareAnEstimatorItsDataAndItsFit(Estimator<?> estimator) throws Exception {
        Views views = taken(estimator, DATA);
        FittedModel alone = estimator.fit(views);
        FittedModel shared = estimator.fit(views);
        double[] expected = alone.impute(Views.of(DATA.get(0)), views.names().get(views.size() - 1))
                .mean()
                .toMatrix()
                .data;
        Callable<FittedModel> work = () -> {
            assertThat(shared.impute(Views.of(DATA.get(0)), views.names().get(views.size() - 1))
                            .mean()
                            .toMatrix()
                            .data)
                    .isEqualTo(expected);
            assertThat(shared.outputs(views).summary())
                    .isEqualTo(alone.outputs(views).summary());
            return estimator.fit(views);
        };
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try {
            for (Future<FittedModel> fit : threads.invokeAll(Collections.nCopies(4, work))) {
                assertSameWeights(fit.get(), alone, 0);
            }
        } finally {
            threads.shutdown();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tcca",
                "stochastic-ccaey",
                "elastic-net",
                "multitask-elastic-net",
                "omp",
                "pmd",
                "admm",
                "ipls",
                "span",
                "waijenborg",
                "parkhomenko",
                "sar",
                "ransac",
                "trimmed",
                "projection-pursuit"
            })
    void anInterruptStopsAFitThatIsUnderWay(String method) {
        Estimator<?> estimator = ContractTest.estimators()
                .filter(one -> one.method().name().equals(method))
                .findFirst()
                .orElseThrow();
        Thread caller = Thread.currentThread();
        try {
            assertThatThrownBy(() -> estimator.fit(simulated(3, 120, 2, 7, 5, 4), (done, total) -> caller.interrupt()))
                    .isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
