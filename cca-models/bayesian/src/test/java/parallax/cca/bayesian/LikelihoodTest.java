package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.Prediction;
import parallax.cca.Table;
import parallax.internal.rows.linear.CellLikelihood;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.internal.rows.linear.ViewParameters;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

class LikelihoodTest {
    private static final Gfa GFA = Gfa.defaults().latentDimensions(4);

    private static double meanError(Table found, double[][] signals, DoubleUnaryOperator expected) {
        return IntStream.range(0, signals.length * signals[0].length)
                .mapToDouble(cell -> Math.abs(found.get(cell / signals[0].length, cell % signals[0].length)
                        - expected.applyAsDouble(signals[cell / signals[0].length][cell % signals[0].length])))
                .average()
                .orElseThrow();
    }

    @Test
    void aBernoulliViewIsPredictedAsProbabilities() {
        PlantedStudy study = new PlantedStudy(1, 500, 2, 15, 20).binary(1).hiding(0.1);
        Arrays.stream(study.rows.get(1)).forEach(row -> row[0] = 1);
        Arrays.stream(study.signals.get(1)).forEach(row -> row[0] = 100);
        ArdFit fit = GFA.standardize(true).likelihood("b", Likelihood.BERNOULLI).fit(study.views());
        assertThat(fit.sharedComponents()).hasSize(2).hasSize(fit.components());
        assertThat(fit.elboTrace()).isSorted();
        Prediction predicted = fit.predict(study.views(), "b");
        // Three coefficients from 450 trials leave an error of about 0.025, and the factors as much again.
        assertThat(meanError(predicted.mean(), study.signals.get(1), f -> 1 / (1 + Math.exp(-f))))
                .isLessThan(0.05);
        assertThat(predicted.mean().column(0)).containsOnly(1);
        double p = predicted.mean().get(0, 1);
        assertThat(predicted.sd().get(0, 1)).isCloseTo(Math.sqrt(p * (1 - p)), within(1e-12));
    }

    @ParameterizedTest
    @CsvSource({", MeanField", "svi, SVI"})
    void aPoissonViewIsPredictedAsRates(@Nullable String option, String engine) {
        PlantedStudy study = new PlantedStudy(2, 150, 1, 10, 8).counts(1);
        Gfa gfa = GFA.latentDimensions(2).with("likelihood", "b=poisson");
        ArdFit fit = (option == null ? gfa : gfa.with("engine", option)).fit(study.views());
        assertThat(fit.posterior().run().engine()).isEqualTo(engine);
        assertThat(fit.sharedComponents()).hasSize(1).hasSize(fit.components());
        // The rates average 3.6, and the exact posterior, by NUTS, misses them by 0.47.
        assertThat(meanError(fit.predict(study.views(), "b").mean(), study.signals.get(1), PlantedStudy::rateAt))
                .isLessThan(0.5);
    }

    @ParameterizedTest
    @CsvSource({"BERNOULLI, 1, 0, 1, 0.03", "POISSON, 0, 3, 1, 0.02", "POISSON, 40000, 0, 2, 0.02"})
    void theLocalStepIsJustUnderTheIntegral(Likelihood likelihood, double a, double b, double c, double slack) {
        double[] values = {a, b, c};
        double[] loadings = {1, -0.5, 0.8};
        double[] means = {0.3, 0.1, -1};
        FactorModel model = new FactorModel(List.of(new ViewParameters(
                CellLikelihood.valueOf(likelihood.name()),
                DMatrixRMaj.wrap(3, 1, loadings),
                means,
                DMatrixRMaj.wrap(3, 1, Vectors.filled(3, 1)),
                null)));
        FactorModel.Conditional found = model.given(new MissingnessPatterns.Batch(
                new int[1],
                List.of(new MissingnessPatterns.Cells(0, Matrices.indices(3), DMatrixRMaj.wrap(1, 3, values), null))));

        double step = 5e-4;
        double mass = 0;
        double moment = 0;
        for (double z = -12; z < 12; z += step) {
            double log = -(z * z + Math.log(2 * Math.PI)) / 2;
            for (int j = 0; j < 3; j++) {
                double f = loadings[j] * z + means[j];
                log += values[j] * f
                        - (likelihood == Likelihood.POISSON
                                ? Math.exp(f) + org.apache.commons.math3.special.Gamma.logGamma(values[j] + 1)
                                : Math.log1p(Math.exp(f)));
            }
            double ratio = step * Math.exp(log - found.logDensities()[0]);
            mass += ratio;
            moment += ratio * z;
        }
        assertThat(Math.log(mass)).isBetween(-1e-8, slack);
        assertThat(found.means().get(0)).isCloseTo(moment / mass, within(slack));
    }

    @Test
    void whatALikelihoodRulesOutIsRefusedByItsCell() {
        PlantedStudy study = new PlantedStudy(3, 40, 1, 5, 4).binary(1);
        Gfa binary = GFA.likelihood("b", Likelihood.BERNOULLI);
        ArdFit fit = binary.fit(study.views());
        study.rows.get(1)[6][2] = 2;
        String message = "View \"b\": the value of sample \"7\" in column \"f3\" is 2.0";
        assertThatThrownBy(() -> binary.fit(study.views())).hasMessageContaining(message);
        assertThatThrownBy(() -> fit.jointScores(study.views())).hasMessageContaining(message);
        assertThatThrownBy(() -> GFA.likelihood("a", Likelihood.POISSON).fit(study.views()))
                .hasMessageContaining("whole numbers");
    }

    @Test
    void theOptionNamesViewsAndReadsBackWhatItPrints() {
        Gfa gfa = GFA.with("likelihood", "rna, raw=Poisson, b = bernoulli");
        assertThat(gfa.options().toText()).containsEntry("likelihood", "b=bernoulli,rna, raw=poisson");
        assertThat(GFA.with("likelihood", "b=bernoulli,rna, raw=poisson").options())
                .isEqualTo(gfa.options());
        assertThat(gfa.with("likelihood", "gaussian").options()).isEqualTo(GFA.options());
        for (String wrong : List.of("bernoulli", "b=binary", "b=poisson,b=gaussian")) {
            assertThatThrownBy(() -> GFA.with("likelihood", wrong)).hasMessageContaining("NAME=bernoulli");
        }
        assertThatThrownBy(() -> gfa.fit(new PlantedStudy(4, 20, 1, 3, 3).views()))
                .hasMessageContaining("names view \"rna, raw\"");
    }
}
