package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;

/** Centring and confounds cost each feature the rank of their design. */
class DegreesOfFreedomTest {
    private static final int ROWS = 30;
    private static final int BATCHES = 10;

    private static SampleTable createBatches(Views views) {
        return SampleTable.of(views.ids())
                .withCategories(
                        "batch",
                        IntStream.range(0, views.samples())
                                .mapToObj(row -> "b" + row % BATCHES)
                                .toList());
    }

    /** Helmert's contrasts within each batch of three rows, which are independent and free of the batch's mean. */
    private static double[][] takeContrasts(double[][] rows) {
        double[][] contrasts = new double[ROWS - BATCHES][rows[0].length];
        for (int batch = 0; batch < BATCHES; batch++) {
            for (int j = 0; j < rows[0].length; j++) {
                double first = rows[batch][j];
                double second = rows[batch + BATCHES][j];
                contrasts[2 * batch][j] = (first - second) / Math.sqrt(2);
                contrasts[2 * batch + 1][j] = (first + second - 2 * rows[batch + 2 * BATCHES][j]) / Math.sqrt(6);
            }
        }
        return contrasts;
    }

    @Test
    void aFitWithConfoundsEqualsOneOfIndependentContrasts() {
        PlantedStudy study = new PlantedStudy(1, ROWS, 2, 30, 20);
        Views views = study.views();
        Gfa gfa = Gfa.defaults().latentDimensions(2).tol(1e-12);

        ArdFit actual = gfa.fit(views.withConfounds(createBatches(views)));
        ArdFit expected = gfa.center(false)
                .fit(Views.of(
                        View.of("a", takeContrasts(study.rows.get(0))),
                        View.of("b", takeContrasts(study.rows.get(1)))));

        assertThat(actual.elbo().orElseThrow()).isCloseTo(expected.elbo().orElseThrow(), within(1e-4));
        assertThat(actual.noiseVariances("a").column(0))
                .containsExactly(expected.noiseVariances("a").column(0), within(1e-4));
        assertThat(actual.varianceExplained(views, "a"))
                .containsExactly(expected.varianceExplained(views, "a"), within(1e-3));
    }

    /** Ignoring the ten degrees of freedom would give two thirds of the noise variance, and factors. */
    @ParameterizedTest
    @CsvSource({"0, true", "0.1, true", "0, false"})
    void noiseKeepsItsVarianceAndGivesNoFactor(double hidden, boolean inEveryView) {
        Views views = new PlantedStudy(2, ROWS, 0, 400, 200).hiding(hidden).views();
        Views adjusted = inEveryView
                ? views.withConfounds(createBatches(views))
                : views.withConfounds("a", createBatches(views));

        for (ArdEstimator<?> estimator : List.of(Gfa.defaults(), VariationalBayesCca.defaults())) {
            ArdFit fit = estimator.latentDimensions(5).fit(adjusted);

            assertThat(fit.components()).isZero();
            // The mean of 400 variances has a relative sd of 1.6%.
            assertThat(Vectors.sum(fit.noiseVariances("a").column(0)) / 400).isCloseTo(0.25, withinPercentage(6));
        }
    }

    @Test
    void pccaKeepsTheNoiseVariance() {
        Views views = new PlantedStudy(3, ROWS, 1, 40, 40).views();
        Views adjusted = views.withConfounds(createBatches(views));

        BayesianFit fit =
                ProbabilisticCca.defaults().chains(1).warmup(200).draws(200).fit(adjusted);

        // The mean of 80 log variances has an sd of 0.036, and ignoring the confounds would take 0.4 off it.
        assertThat(Stream.of("a", "b")
                        .flatMapToDouble(
                                view -> Arrays.stream(fit.noiseVariances(view).column(0)))
                        .map(Math::log)
                        .average()
                        .orElseThrow())
                .isCloseTo(Math.log(0.25), within(0.2));
    }

    @Test
    void confoundsAreCovariatesOfABernoulliView() {
        PlantedStudy study = new PlantedStudy(4, 600, 0, 10, 10);
        for (int row = 0; row < 600; row++) {
            Arrays.fill(study.signals.get(1)[row], row % 2 == 0 ? -1.5 : 1.5);
        }
        Views views = study.binary(1).views();
        Views adjusted = views.withConfounds(SampleTable.of(views.ids())
                .withCategories(
                        "sex",
                        IntStream.range(0, 600)
                                .mapToObj(row -> row % 2 == 0 ? "f" : "m")
                                .toList()));

        ArdFit fit = Gfa.defaults().likelihood("b", Likelihood.BERNOULLI).fit(adjusted);

        assertThat(fit.components()).isZero();
        // A proportion of 300 has an sd of 0.022.
        assertThat(fit.predict(adjusted, "b").mean().get(0, 0)).isCloseTo(0.182, within(0.09));
        assertThat(fit.predict(adjusted, "b").mean().get(1, 0)).isCloseTo(0.818, within(0.09));
        assertThat(fit.outputs(adjusted).summary()).containsKey("log_likelihood");
    }
}
