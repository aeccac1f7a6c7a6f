package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.cca.Options;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;

/** How many factors are reported, and when more are advised. */
class FactorCountTest {
    @Test
    void theAutomaticBoundGrowsPastThePlantedFactors() {
        ArdFit fit = Gfa.defaults()
                .fit(new PlantedStudy(1, 300, 2, 60, 60, 60).withPrivate(6).views());

        assertThat(fit.components()).isEqualTo(20);
        assertThat(fit.sharedComponents()).hasSize(2);
        assertThat(fit.options().get(Options.LATENT_DIMENSIONS)).isEqualTo(30);
        assertThat(fit.warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.2})
    void aLargerBoundIsAdvisedOnlyIfAFactorIsMissing(double hidden) {
        Views views = new PlantedStudy(4, 200, 3, 30, 10).hiding(hidden).views();

        assertThat(Gfa.defaults().latentDimensions(2).fit(views).warnings())
                .singleElement()
                .asString()
                .contains("All 2 factors");
        assertThat(Gfa.defaults().latentDimensions(3).fit(views).warnings()).isEmpty();
    }

    @Test
    void realDataGivesAUsefulCountWhateverTheBound() throws IOException {
        Views views = RealData.read("breast-tcga/train", "mrna", "mirna", "protein");

        assertThat(List.of(
                        Gfa.defaults().fit(views),
                        Gfa.defaults().latentDimensions(30).fit(views)))
                .allSatisfy(fit -> {
                    assertThat(fit.components()).isBetween(8, 20);
                    assertThat(fit.viewsOf(0)).hasSize(3);
                    assertThat(fit.warnings()).isEmpty();
                });
    }

    /** The second factor explains 1% of each view, which 3000 rows show clearly. */
    @Test
    void aFactorUnderTheMinimumShareIsNotReportedButStillPredicts() {
        PlantedStudy study = new PlantedStudy(5, 3000, 1, 40, 40);
        PlantedStudy weak = new PlantedStudy(6, 3000, 1, 40, 40);
        for (int view = 0; view < 2; view++) {
            for (int row = 0; row < 3000; row++) {
                Vectors.addScaled(0.07, weak.signals.get(view)[row], study.rows.get(view)[row]);
            }
        }
        Views views = study.views();

        ArdFit fit = Gfa.defaults().fit(views);
        ArdFit all = Gfa.defaults().minVarianceShare(0.001).fit(views);

        assertThat(fit.components()).isEqualTo(1);
        assertThat(all.sharedComponents()).hasSize(2);
        assertThat(fit.predict(views, "b").mean().toMatrix().data)
                .containsExactly(all.predict(views, "b").mean().toMatrix().data, within(1e-9));
        double hidden = all.weights("a").get(0, 1);
        assertThat(fit.noiseVariances("a").get(0, 0))
                .isCloseTo(all.noiseVariances("a").get(0, 0) + hidden * hidden, within(1e-9));
    }

    @Test
    void keepingInactiveFactorsFindsTheSameOnesBesideADominantFactor() {
        Views views = Dominated.views(1, 200, 20, 100, (random, row, view) -> false);
        Gfa gfa = Gfa.defaults().latentDimensions(8);

        ArdFit kept = gfa.dropK(false).fit(views);

        assertThat(kept.components()).isEqualTo(8);
        assertThat(kept.sharedComponents())
                .hasSize(Dominated.FACTORS)
                .isEqualTo(gfa.fit(views).sharedComponents());
    }

    @ParameterizedTest
    @EnumSource(Gfa.NoisePrecision.class)
    void aRepeatedFeatureNeverLowersTheElbo(Gfa.NoisePrecision noise) {
        for (int seed = 0; seed < 4; seed++) {
            PlantedStudy study = new PlantedStudy(seed, 100, 1, 12, 6);
            Arrays.stream(study.rows.get(0)).forEach(row -> row[1] = row[0]);

            ArdFit fit = Gfa.defaults()
                    .latentDimensions(5)
                    .standardize(true)
                    .noise(noise)
                    .fit(study.views());

            assertThat(fit.elboTrace()).isSorted();
            assertThat(fit.sharedComponents()).hasSize(1);
            assertThat(fit.warnings()).noneMatch(warning -> warning.contains("centre"));
        }
    }
}
