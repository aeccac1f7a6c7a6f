package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.cca.Prediction;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;

class SampleGroupsTest {
    private static final double[] NOISE_SDS = {0.5, 1, 2};
    private static final Random RANDOM = new Random(1);

    /** The first factor varies in every group, and the second only in group 1. */
    private static final AnnotatedStudy STUDY = new AnnotatedStudy(
            RANDOM, 360, NOISE_SDS, row -> RANDOM.nextGaussian(), row -> row % 3 == 1 ? RANDOM.nextGaussian() : 0);

    private static final Views VIEWS = STUDY.createViews(20);
    private static final int[] TRAINING = STUDY.selectRows(row -> row < 180);
    private static final ArdFit FIT = Gfa.defaults().fit(VIEWS.select(TRAINING));

    @Test
    void findsInWhichGroupsEachFactorIsActive() {
        Table scores = FIT.jointScores(VIEWS.select(TRAINING));
        int specific = STUDY.findComponent(scores, 1, TRAINING);
        Table shares = FIT.varianceExplainedByGroup("a");

        assertThat(FIT.sharedComponents()).containsExactly(0, 1);
        for (int factor = 0; factor < 2; factor++) {
            double[] fitted = scores.column(STUDY.findComponent(scores, factor, TRAINING));
            assertThat(AnnotatedStudy.computeSimilarity(fitted, STUDY.getScores(factor, TRAINING)))
                    .isGreaterThan(0.9);
            assertThat(Vectors.dot(fitted, fitted) / fitted.length).isCloseTo(1, within(0.1));
        }
        // The planted shares are 0.64 / (0.64 + 0.25), 0.64 / (1.28 + 1) and 0.64 / (0.64 + 4).
        assertThat(shares.column(1 - specific)).containsExactly(new double[] {0.72, 0.28, 0.14}, within(0.12));
        assertThat(shares.get(1, specific)).isCloseTo(0.28, within(0.12));
        assertThat(shares.get(0, specific) + shares.get(2, specific)).isLessThan(0.02);
        assertThat(FIT.outputs(VIEWS)
                        .tables()
                        .get("variance_explained_by_group")
                        .row("2/a"))
                .containsExactly(shares.row("2"));
    }

    @Test
    void predictsNewSamplesWithTheMeanAndNoiseOfTheirGroup() {
        for (int group = 0; group < NOISE_SDS.length; group++) {
            int own = group;
            Views heldOut = VIEWS.select(STUDY.selectRows(row -> row >= 180 && row % 3 == own));
            Prediction prediction = FIT.predict(heldOut, "b");
            double[] errors = Vectors.difference(
                    prediction.mean().toMatrix().data, heldOut.get("b").values().data);

            // 1,200 cells give an sd to 2%, and unknown scores add up to 10%.
            assertThat(Vectors.norm(errors) / Math.sqrt(errors.length) / NOISE_SDS[group])
                    .isBetween(0.95, 1.2);
            assertThat(Vectors.norm(errors) / Vectors.norm(prediction.sd().toMatrix().data))
                    .isCloseTo(1, within(0.1));
        }
    }

    @Test
    void findsNoFactorInTheGroupsMeansOrNoise() {
        AnnotatedStudy noise = new AnnotatedStudy(new Random(2), 60, NOISE_SDS, row -> 0);

        assertThat(Gfa.defaults().fit(noise.createViews(40)).components()).isZero();
    }

    @Test
    void removesTheMeansThatACategoricalConfoundDoesWhereCellsAreMissing() {
        DMatrixRMaj cells = VIEWS.get("a").values();
        // Group 2 lacks the first feature, and a tenth of all cells are missing.
        Arrays.setAll(cells.data, cell -> cell % 60 == 40 || cell % 11 == 0 ? Double.NaN : cells.data[cell]);
        Views views = Views.of(View.wrap("a", VIEWS.ids(), null, cells));
        SampleTable study = SampleTable.of(VIEWS.ids())
                .withCategories("study", STUDY.annotate("study", row -> row % 3).categories("study"));

        List<double[]> residuals = Stream.of(views.withSampleGroups(study), views.withConfounds(study))
                .map(data -> Gfa.defaults()
                        .latentDimensions(1)
                        .maxIter(1)
                        .fit(data)
                        .scaling("a")
                        .variances())
                .toList();

        assertThat(residuals.get(0)).containsExactly(residuals.get(1), within(1e-9));
    }

    @Test
    void takesASingleGroupAsNone() {
        Views plain = Views.of(VIEWS.get("a"), VIEWS.get("b")).select(STUDY.selectRows(row -> row % 3 == 0));

        ArdFit fit = Gfa.defaults().fit(plain.withSampleGroups(STUDY.annotate("study", row -> 7)));

        assertThat(fit.jointScores(plain).column(0))
                .containsExactly(Gfa.defaults().fit(plain).jointScores(plain).column(0));
    }

    @Test
    void refusesSamplesWhoseGroupIsUnknownOrTooSmall() {
        assertThatThrownBy(() -> FIT.transform(VIEWS.withSampleGroups(STUDY.annotate("site", row -> row % 4))))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("groups that training lacked", "3", "Fit again");
        assertThatThrownBy(() -> FIT.transform(Views.of(VIEWS.get("a"))))
                .hasMessageContainingAll("need their group", "`sampleGroups`");
        assertThatThrownBy(() -> Gfa.defaults()
                        .fit(VIEWS.withSampleGroups(STUDY.annotate("study", row -> row == 5 ? 9 : row % 2))))
                .hasMessageContainingAll("only 1", "9", "Merge");
        assertThatThrownBy(() -> Gfa.defaults()
                        .fit(VIEWS.withSampleGroups(STUDY.annotate("study", row -> row == 5 ? Double.NaN : row % 2))))
                .hasMessageContainingAll("no sample group", "s5", "Give each sample a group");
    }
}
