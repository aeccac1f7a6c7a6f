package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

class GfaTest {
    private static final Gfa GFA = Gfa.defaults().latentDimensions(8);

    private static void assertStructure(ArdFit fit, int shared, int privateToEach) {
        assertThat(fit.components())
                .isEqualTo(shared + privateToEach * fit.viewNames().size());
        assertThat(fit.sharedComponents())
                .hasSize(shared)
                .allSatisfy(component -> assertThat(fit.viewsOf(component)).isEqualTo(fit.viewNames()));
        assertThat(fit.viewNames())
                .allSatisfy(view -> assertThat(fit.privateComponents(view)).hasSize(privateToEach));
    }

    /** To the start's SVD, the missing cells in the strong factor look like noise that is far larger than the weak ones. */
    @ParameterizedTest
    @CsvSource({"0, 6, 0.7", "1, 6, 0.7", "2, 100, 0.3"})
    void aStrongFactorAndManyMissingCellsDoNotMaskWeakFactors(int seed, double strength, double hidden) {
        ArdFit fit =
                GFA.fit(Dominated.views(seed, 60, 200, strength, (random, row, view) -> random.nextDouble() < hidden));
        assertStructure(fit, Dominated.FACTORS, 0);
        assertThat(fit.noiseVariances("view0").get(0, 0)).isCloseTo(1, withinPercentage(20));
        double[] trace = fit.elboTrace();
        for (int sweep = 1; sweep < trace.length; sweep++) {
            assertThat(trace[sweep]).isGreaterThan(trace[sweep - 1] - 1e-6);
        }
    }

    /** The incomplete views hold only noise, which the start mistakes for factors. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void weakFactorsAreNotPrunedBeforeTheirScoresConverge(int seed) {
        Random random = new Random(seed);
        double[][] scores = new double[50][];
        Arrays.setAll(
                scores,
                row -> DoubleStream.generate(random::nextGaussian).limit(6).toArray());
        List<View> views = new ArrayList<>();
        for (int view = 0; view < 3; view++) {
            double[][] rows = new double[scores.length][600];
            double[] hidden = random.doubles(scores.length, 0.05, 0.95).toArray();
            for (int j = 0; j < 600; j++) {
                double[] loadings =
                        DoubleStream.generate(random::nextGaussian).limit(6).toArray();
                for (int row = 0; row < rows.length; row++) {
                    double signal = view == 0 ? 0.21 * Vectors.dot(scores[row], loadings) : 0;
                    double cell = signal + random.nextGaussian();
                    rows[row][j] = view > 0 && row > 3 && random.nextDouble() < hidden[row] ? Double.NaN : cell;
                }
            }
            views.add(View.of("view" + view, rows));
        }
        assertThat(GFA.latentDimensions(10)
                        .minVarianceShare(0)
                        .fit(Views.of(views))
                        .privateComponents("view0"))
                .hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void missingViewsDoNotSplitAStrongSharedFactorIntoPrivateOnes(int seed) {
        assertStructure(
                GFA.fit(Dominated.views(seed, 60, 200, 10, (random, row, view) -> row % 3 == view)),
                Dominated.FACTORS,
                0);
    }

    @Test
    void aFactorThatIsSplitBesideCompleteRowsIsMerged() {
        assertStructure(
                GFA.fit(Dominated.views(13, 40, 150, 4, (random, row, view) -> row % 4 == view)), Dominated.FACTORS, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "400, 40, 0, 1",
        "400, 40, 0.3, 1",
        "400, 40, 0, 1e-4",
        "400, 40, 0.3, 1e4",
        "80, 600, 0, 1e-12",
        "80, 600, 0.3, 1"
    })
    void findsExactlyThePlantedFactors(int samples, int width, double hidden, double unit) {
        Views views = new PlantedStudy(samples + width, samples, 3, width, width / 2, width / 2)
                .withPrivate(2)
                .map(cell -> (cell + 5) * unit)
                .hiding(hidden)
                .views();
        ArdFit fit = GFA.latentDimensions(15).fit(views);
        assertStructure(fit, 3, 2);
        assertThat(fit.converged()).isTrue();
        assertThat(fit.warnings()).isEmpty();
        assertThat(fit.noiseVariances("a").get(0, 0) / unit / unit).isCloseTo(0.25, withinPercentage(6));
    }

    @Test
    void reportsItsFactorsInOrderWithOneSignRule() {
        Views views = new PlantedStudy(1, 300, 1, 20, 15).withPrivate(1).views();
        ArdFit fit = GFA.latentDimensions(15).fit(views);
        assertStructure(fit, 1, 1);
        double[] explained = fit.varianceExplained(views, "a");
        Vectors.addScaled(1, fit.varianceExplained(views, "b"), explained);
        assertThat(Matrices.descendingOrder(explained)).containsExactly(0, 1, 2);
        for (int component = 0; component < 3; component++) {
            double[] loadings = fit.weights(fit.viewsOf(component).get(0)).column(component);
            assertThat(Arrays.stream(loadings).max().orElseThrow()).isEqualTo(Vectors.maxAbs(loadings));
        }
        int own = fit.privateComponents("a").get(0);
        assertThat(fit.score(views)[own]).isNaN();
        assertThat(fit.score(views)[fit.sharedComponents().get(0)]).isGreaterThan(0.95);
        // The loadings were drawn with precision 1.
        assertThat(fit.relevance().row("a")[own]).isBetween(0.4, 2.5);
        assertThat(fit.relevance().row("b")[own]).isGreaterThan(100);
        assertThat(fit.posterior().mean("W_b").toArray())
                .containsExactly(fit.weights("b").toMatrix().data, within(1e-12));
        assertThat(fit.posterior().mean("z").toArray())
                .containsExactly(fit.jointScores(views).toMatrix().data, within(0.01));
        assertThat(fit.outputs(views).summary()).containsKeys("active", "elbo", "log_likelihood");
        assertThat(fit.outputs(views).tables()).containsKeys("relevance", "elbo_trace", "noise_a", "scores");
    }

    @Test
    void theElboAndTheLikelihoodAreInTheUnitsOfTheData() {
        PlantedStudy study = new PlantedStudy(2, 100, 2, 6, 5).hiding(0.1);
        Views views = study.views();
        Views larger = study.map(cell -> 1000 * cell).views();
        double shift = Math.log(1000)
                * study.rows.stream()
                        .flatMap(Arrays::stream)
                        .flatMapToDouble(Arrays::stream)
                        .filter(Double::isFinite)
                        .count();
        ArdFit fit = GFA.fit(views);
        ArdFit other = GFA.fit(larger);
        assertThat(other.elbo().orElseThrow()).isCloseTo(fit.elbo().orElseThrow() - shift, within(1e-3));
        assertThat(other.logLikelihood(larger)).isCloseTo(fit.logLikelihood(views) - shift / 100, within(1e-5));
    }

    @Property(tries = 25, seed = "1")
    void twoClearFactorsInFiftyRowsAreNeverPruned(@ForAll long seed) {
        Random random = new Random(seed);
        int[] widths = random.ints(2 + random.nextInt(5), 4, 9).toArray();
        ArdFit fit = GFA.latentDimensions(5).fit(new PlantedStudy(seed, 50, 2, widths).views());
        assertThat(fit.components()).isGreaterThanOrEqualTo(2);
        assertThat(fit.elboTrace()).isSorted();
    }

    @ParameterizedTest
    @EnumSource(names = {"MEAN_FIELD", "SVI"})
    void pureNoiseLeavesNoFactorSaysSoAndStillPredicts(InferenceEngine engine) {
        Views views = new PlantedStudy(3, 200, 0, 12, 10).map(cell -> cell + 7).views();
        ArdFit fit = GFA.latentDimensions(3).engine(engine).fit(views);
        assertThat(fit.components()).isZero();
        assertThat(fit.warnings())
                .filteredOn(warning -> warning.startsWith("No factor"))
                .hasSize(1);
        assertThat(fit.outputs(views).summary()).containsEntry("components", 0);
        assertThat(fit.predict(views, "b").mean().get(0, 0)).isCloseTo(7, within(0.15));
        assertThat(fit.predict(views, "b").sd().get(0, 0)).isCloseTo(0.5, within(0.03));
    }

    @Test
    void keepsInactiveFactorsOnRequest() {
        Views views = new PlantedStudy(4, 200, 3, 12, 10).views();

        ArdFit all = GFA.dropK(false).fit(views);
        assertThat(all.components()).isEqualTo(8);
        assertThat(all.sharedComponents()).containsExactly(0, 1, 2);
        assertThat(all.viewsOf(3)).isEmpty();
    }

    @Test
    void aFitCappedAtThreeSweepsIsFlaggedAndKeepsItsTrace() {
        ArdFit fit = GFA.maxIter(3).dropK(false).fit(new PlantedStudy(5, 200, 2, 12, 10).views());
        assertThat(fit.converged()).isFalse();
        assertThat(fit.warnings()).anyMatch(warning -> warning.contains("Not converged after 3 sweeps"));
        assertThat(fit.elboTrace()).hasSize(3).isSorted();
    }

    @Test
    void aNarrowViewKeepsItsFactorBesideAVeryWideOne() {
        Views views = new PlantedStudy(6, 100, 0, 20_000, 50).withPrivate(1).views();
        assertStructure(GFA.fit(views), 0, 1);
    }

    @Test
    void viewWeightsDecideWhichViewGetsTheOnlyFactor() {
        Views views = new PlantedStudy(7, 100, 0, 2000, 50).withPrivate(1).views();
        Gfa one = GFA.latentDimensions(1);
        assertThat(one.fit(views).viewsOf(0)).containsExactly("a");
        assertThat(one.viewWeights(0.005, 1).fit(views).viewsOf(0)).containsExactly("b");
    }

    @Test
    void wideIncompleteDataNeedsNoMatrixOfFeaturesByFeatures() {
        // That matrix would have more cells than an array can hold.
        Views views = new PlantedStudy(8, 20, 1, 47_000, 100).hiding(0.2).views();
        ArdFit fit = GFA.latentDimensions(2).fit(views);
        assertStructure(fit, 1, 0);
        assertThat(fit.logLikelihood(views)).isFinite();
    }

    @Test
    void aFitTooLargeForTheHeapIsRefusedAtOnceWithWhatItNeeds() {
        Views views = new PlantedStudy(9, 1000, 1, 20, 20).hiding(0.2).views();
        assertThatThrownBy(() -> GFA.latentDimensions(20_000).fit(views))
                .isInstanceOf(BadInputException.class)
                .hasMessageMatching("This mean-field fit needs \\d{8} MB.*fewer factors.*");
    }

    @Test
    void noiseMayDifferByFeature() {
        PlantedStudy study = new PlantedStudy(10, 1000, 2, 10, 8);
        Arrays.stream(study.rows.get(0)).forEach(row -> row[0] *= 10);
        ArdFit fit = GFA.noise(Gfa.NoisePrecision.PER_FEATURE).fit(study.views());
        // A variance from 1000 rows has a relative sd of 4.5%, and more since the factors are estimated.
        assertThat(fit.noiseVariances("a").get(0, 0)).isCloseTo(25, withinPercentage(20));
        assertThat(fit.noiseVariances("a").get(1, 0)).isCloseTo(0.25, withinPercentage(20));
    }

    @Test
    void theThreeEnginesFindTheSameFactorsAndChainsAreAligned() {
        Views views = new PlantedStudy(11, 300, 1, 8, 7).withPrivate(1).views();
        Gfa gfa = GFA.latentDimensions(4);
        ArdFit meanField = gfa.fit(views);
        ArdFit svi = gfa.engine(InferenceEngine.SVI).fit(views);
        ArdFit nuts = gfa.engine(InferenceEngine.NUTS).warmup(200).draws(150).fit(views);
        for (ArdFit fit : List.of(meanField, svi, nuts)) {
            assertStructure(fit, 1, 1);
            // A loading's posterior sd is 0.03 to 0.1.
            assertThat(fit.weights("a").toMatrix().data)
                    .containsExactly(meanField.weights("a").toMatrix().data, within(0.12));
            assertThat(fit.logLikelihood(views)).isCloseTo(meanField.logLikelihood(views), within(0.05));
        }
        assertThat(nuts.posterior().diagnostics().maxRhat()).isLessThan(1.1);
        int own = nuts.privateComponents("a").get(0);
        assertThat(nuts.relevance().row("b")[own])
                .isGreaterThan(20 * nuts.relevance().row("a")[own]);
    }

    /** The figures are the median and the best ELBO of five starts of CCAGFA 1.0.8, which has one noise precision per view, and takes centred rows as independent. */
    @ParameterizedTest
    @CsvSource({
        "nutrimouse, gene lipid, 10, 3890.93, 3891.26",
        "breast-tcga/train, mrna mirna protein, 20, -87617.1, -87615.5"
    })
    void reachesTheElboOfAnotherImplementation(String study, String names, int k, double median, double best)
            throws IOException {
        List<View> centered = new ArrayList<>();
        for (View view : RealData.read(study, names.split(" ", -1))) {
            centered.add(View.wrap(
                    view.name(), null, null, Scaling.of(view, true, false).apply(view)));
        }

        ArdFit fit = GFA.latentDimensions(k)
                .noise(Gfa.NoisePrecision.PER_VIEW)
                .center(false)
                .fit(Views.of(centered));

        assertThat(fit.elbo().orElseThrow()).isBetween(median - 1, best + 5);
        assertThat(fit.elboTrace()).as("the ELBO of each sweep").hasSizeLessThan(120);
    }
}
