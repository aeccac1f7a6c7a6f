package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.AhrensDieterMarsagliaTsangGammaSampler;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;
import org.apache.commons.rng.sampling.distribution.TSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.BadInputException;
import parallax.cca.FitRecord;
import parallax.cca.Prediction;
import parallax.cca.Scores;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.ViewMoments;
import parallax.cca.Views;
import parallax.cca.bayesian.submodel.LoadingPrior;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.numerics.RandomStreams;

/** The priors and likelihoods of GFA, on one view with two planted factors. */
class GfaOptionsTest {
    private static final int ROW_COUNT = 150;
    private static final int FEATURE_COUNT = 40;
    private static final Gfa GFA = Gfa.defaults().latentDimensions(4);

    @FunctionalInterface
    private interface CellSampler {
        double sample(int row, double signal);
    }

    private final Random random = new Random(1);
    private final UniformRandomProvider stream = RandomStreams.of(1);

    private static double[][] drawFactors(int length, DoubleSupplier sampler) {
        return new double[][] {
            DoubleStream.generate(sampler).limit(length).toArray(),
            DoubleStream.generate(sampler).limit(length).toArray()
        };
    }

    private static double[][] drawRows(double[][] scores, double[][] loadings, CellSampler sampler) {
        double[][] rows = new double[ROW_COUNT][FEATURE_COUNT];
        for (int i = 0; i < ROW_COUNT; i++) {
            for (int j = 0; j < FEATURE_COUNT; j++) {
                rows[i][j] = sampler.sample(i, scores[0][i] * loadings[0][j] + scores[1][i] * loadings[1][j]);
            }
        }
        return rows;
    }

    /** The view with every seventh cell missing. */
    private static Views hideCells(double[][] rows) {
        double[][] hidden = Arrays.stream(rows).map(double[]::clone).toArray(double[][]::new);
        for (int cell = 0; cell < ROW_COUNT * FEATURE_COUNT; cell += 7) {
            hidden[cell / FEATURE_COUNT][cell % FEATURE_COUNT] = Double.NaN;
        }
        return Views.of(View.of("a", hidden));
    }

    private static double computeCoverage(ArdFit fit, double[][] rows) {
        Prediction.Interval interval = fit.imputeInterval(hideCells(rows), "a", 0.9);
        return IntStream.iterate(0, cell -> cell < ROW_COUNT * FEATURE_COUNT, cell -> cell + 7)
                .map(cell -> {
                    int i = cell / FEATURE_COUNT;
                    int j = cell % FEATURE_COUNT;
                    return interval.lower().get(i, j) <= rows[i][j]
                                    && rows[i][j] <= interval.upper().get(i, j)
                            ? 1
                            : 0;
                })
                .average()
                .orElseThrow();
    }

    private static int findComponent(Table scores, double[] planted) {
        return Math.abs(Scores.correlation(scores.column(0), planted))
                        > Math.abs(Scores.correlation(scores.column(1), planted))
                ? 0
                : 1;
    }

    /** The share of the variance of {@code planted} that two nearly uncorrelated components explain. */
    private static double computeExplainedShare(Table scores, double[] planted) {
        return Math.pow(Scores.correlation(scores.column(0), planted), 2)
                + Math.pow(Scores.correlation(scores.column(1), planted), 2);
    }

    private static ArdFit saveAndLoad(ArdFit fit, Views views) {
        ArdFit loaded = new ArdFit(
                FitRecord.restore(fit.state(), GFA.method().defaults()),
                fit.state().part("parameters"),
                null);
        assertThat(loaded.jointScores(views).toMatrix().data)
                .containsExactly(fit.jointScores(views).toMatrix().data);
        assertThat(loaded.impute(views, "a").sd().toMatrix().data)
                .containsExactly(fit.impute(views, "a").sd().toMatrix().data);
        assertThat(loaded.logLikelihood(views)).isEqualTo(fit.logLikelihood(views));
        return loaded;
    }

    /** A loading that is not zero has 12 standard errors. The horseshoe keeps 90% only of an estimate over about 4 of them. */
    @ParameterizedTest
    @CsvSource({"SPIKE_AND_SLAB, 0.5", "HORSESHOE, 0.9"})
    void sparseLoadingsRecoverTheFactorsAndTheirSupport(LoadingPrior prior, double threshold) {
        double[][] scores = drawFactors(ROW_COUNT, random::nextGaussian);
        double[][] loadings =
                drawFactors(FEATURE_COUNT, () -> random.nextInt(4) > 0 ? 0 : Math.signum(random.nextGaussian()));
        Views views = hideCells(drawRows(scores, loadings, (row, signal) -> 10 * (signal + random.nextGaussian())));
        ArdFit fit = GFA.loadingPrior(prior).fit(views);

        assertThat(fit.components()).isEqualTo(2);
        Table inclusion = saveAndLoad(fit, views).outputs(views).tables().get("inclusion_a");
        int falsePositives = 0;
        for (int factor = 0; factor < 2; factor++) {
            int component = findComponent(fit.jointScores(views), scores[factor]);
            assertThat(Math.abs(Scores.correlation(fit.weights("a").column(component), loadings[factor])))
                    .isGreaterThan(0.97);
            for (int j = 0; j < FEATURE_COUNT; j++) {
                assertThat(inclusion.get(j, component)).isBetween(loadings[factor][j] == 0 ? 0 : 0.9, 1.0);
                falsePositives += loadings[factor][j] == 0 && inclusion.get(j, component) > threshold ? 1 : 0;
            }
        }
        assertThat(falsePositives).isLessThanOrEqualTo(1);
        assertThat(fit.posterior().mean("W_a").toArray())
                .containsExactly(fit.weights("a").toMatrix().data, within(1e-9));
    }

    @Test
    void sizeFactorsKeepTheFactorsOfOverdispersedCountsFromFollowingTheTotals() {
        double[][] scores = drawFactors(ROW_COUNT, random::nextGaussian);
        double[] logSizes = drawFactors(ROW_COUNT, random::nextGaussian)[0];
        double[][] rows = drawRows(
                scores,
                drawFactors(FEATURE_COUNT, () -> random.nextGaussian() / 2),
                (row, signal) -> PoissonSampler.of(
                                stream,
                                Math.exp(3 + signal + logSizes[row])
                                        * AhrensDieterMarsagliaTsangGammaSampler.of(stream, 4, 0.25)
                                                .sample())
                        .sample());
        Views views = hideCells(rows);
        Gfa gfa = GFA.likelihood("a", ObservationModel.NEGATIVE_BINOMIAL).tol(1e-5);
        ArdFit fit = gfa.fit(views);

        assertThat(fit.components()).isEqualTo(2);
        Table found = saveAndLoad(fit, views).jointScores(views);
        assertThat(computeExplainedShare(found, scores[0])).isGreaterThan(0.9);
        assertThat(computeExplainedShare(found, logSizes)).isLessThan(0.1);
        assertThat(Arrays.stream(fit.posterior().mean("shape_a").toArray())
                        .average()
                        .orElseThrow())
                .isCloseTo(4, within(0.6));
        // The sd of a share of 858 cells is 0.01, and the intervals of counts hold at least their probability.
        assertThat(computeCoverage(fit, rows)).isBetween(0.87, 0.96);
        assertThat(gfa.sizeFactors(false).fit(views).components()).isEqualTo(3);

        rows[2][1] = 0.5;
        assertThatThrownBy(() -> gfa.fit(hideCells(rows)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("is 0.5", "raw counts");
    }

    @Test
    void countsThatDifferOnlyInSizeHaveNoFactor() {
        double[][] logSizes = drawFactors(ROW_COUNT, random::nextGaussian);
        Views views = hideCells(drawRows(
                logSizes,
                drawFactors(FEATURE_COUNT, () -> 0.5),
                (row, signal) -> PoissonSampler.of(stream, Math.exp(2 + signal)).sample()));
        ArdFit fit = GFA.likelihood("a", ObservationModel.POISSON).fit(views);

        assertThat(saveAndLoad(fit, views).components()).isZero();
    }

    @Test
    void studentTNoiseLearnsItsTailsAndIgnoresAnOutlierInANewRow() {
        double[][] scores = drawFactors(ROW_COUNT, random::nextGaussian);
        double[][] rows = drawRows(
                scores,
                drawFactors(FEATURE_COUNT, random::nextGaussian),
                (row, signal) -> 10 * (signal + TSampler.of(stream, 3).sample()));
        Views views = hideCells(rows);
        ArdFit fit = GFA.with("likelihood", "a=student-t").tol(1e-5).fit(views);

        assertThat(fit.components()).isEqualTo(2);
        assertThat(fit.isLinear()).isFalse();
        assertThat(fit.posterior().mean("df_a").get()).isCloseTo(3, within(0.5));
        assertThat(computeCoverage(fit, rows)).isCloseTo(0.9, within(0.03));
        double[] before = saveAndLoad(fit, views).jointScores(views).toMatrix().data;
        rows[0][1] = 1e4;
        assertThat(fit.jointScores(hideCells(rows)).toMatrix().data).containsExactly(before, within(0.2));
    }

    @ParameterizedTest
    @CsvSource({"NORMAL", "SPIKE_AND_SLAB"})
    void nonNegativeFactorsAreFoundWithTheirSigns(LoadingPrior prior) {
        double[][] scores = drawFactors(ROW_COUNT, () -> Math.abs(random.nextGaussian()));
        double[][] rows = drawRows(
                scores,
                drawFactors(FEATURE_COUNT, () -> -2 * random.nextInt(2) * random.nextDouble()),
                (row, signal) -> signal + random.nextGaussian() / 2);
        Views views = hideCells(rows);
        Gfa gfa = GFA.nonNegative(true).loadingPrior(prior);
        Views complete = Views.of(View.of("a", rows));
        assertThatThrownBy(() -> gfa.fit(ViewMoments.of(complete))).hasMessageContaining("all the rows");
        ArdFit fit = gfa.fit(prior == LoadingPrior.NORMAL ? complete : views);

        assertThat(fit.components()).isEqualTo(2);
        Table found = saveAndLoad(fit, views).jointScores(views);
        assertThat(Arrays.stream(found.toMatrix().data).min().orElseThrow()).isBetween(0.0, 0.2);
        for (double[] planted : scores) {
            assertThat(Scores.correlation(found.column(findComponent(found, planted)), planted))
                    .isGreaterThan(0.95);
        }
        assertThat(computeCoverage(fit, rows)).isCloseTo(0.9, within(0.03));
    }

    @Test
    void aNonNegativeFactorMayVaryInOneGroupAlone() {
        AnnotatedStudy study = new AnnotatedStudy(
                random,
                ROW_COUNT,
                new double[] {0.3, 0.5},
                row -> Math.abs(random.nextGaussian()),
                row -> row % 2 * 2 * Math.abs(random.nextGaussian()));
        Views views = study.createViews(20);
        ArdFit fit = GFA.nonNegative(true).fit(views);

        assertThat(fit.components()).isEqualTo(2);
        Table found = saveAndLoad(fit, views).jointScores(views);
        for (int factor = 0; factor < 2; factor++) {
            double[] planted = study.getScores(factor, study.selectRows(row -> true));
            assertThat(Scores.correlation(found.column(findComponent(found, planted)), planted))
                    .isGreaterThan(0.95);
        }
        assertThatThrownBy(() -> GFA.nonNegative(true).fit(views.withCoordinates(study.annotate("time", row -> row))))
                .hasMessageContaining("both non-negative and smooth");
    }
}
