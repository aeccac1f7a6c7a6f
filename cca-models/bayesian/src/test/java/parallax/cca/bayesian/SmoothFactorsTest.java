package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;
import parallax.cca.Prediction;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;

class SmoothFactorsTest {
    private static final Random RANDOM = new Random(1);
    private static final double[] TIMES = RANDOM.doubles(300, 100, 160).toArray();

    /** A wave of period 20 with a fifth of its variance as noise, and a factor that ignores time. */
    private static final AnnotatedStudy STUDY = new AnnotatedStudy(
            RANDOM,
            TIMES.length,
            new double[] {1},
            row -> Math.sqrt(1.6) * Math.sin(2 * Math.PI * TIMES[row] / 20) + Math.sqrt(0.2) * RANDOM.nextGaussian(),
            row -> RANDOM.nextGaussian());

    private static final SampleTable COORDINATES = STUDY.annotate("day", row -> TIMES[row]);
    private static final Views VIEWS = STUDY.createViews(20).withCoordinates(COORDINATES);
    private static final int[] TRAINING = STUDY.selectRows(row -> row < 150);
    private static final int[] HELD_OUT = STUDY.selectRows(row -> row >= 150);
    private static final ArdFit FIT = Gfa.defaults().fit(VIEWS.select(TRAINING));
    private static final int WAVE = STUDY.findComponent(FIT.jointScores(VIEWS.select(TRAINING)), 0, TRAINING);

    @Test
    void learnsEachFactorsSmoothnessAndLengthScale() {
        Table smoothness = FIT.smoothness();

        assertThat(FIT.components()).isEqualTo(2);
        assertThat(smoothness.row("smoothness")[WAVE]).isCloseTo(0.8, within(0.08));
        assertThat(smoothness.row("smoothness")[1 - WAVE]).isLessThan(0.1);
        assertThat(smoothness.row("length_scale_day")[WAVE]).isCloseTo(20 / (2 * Math.PI), within(1.0));
    }

    @Test
    void interpolatesSamplesWithoutDataWithCalibratedSds() {
        Views heldOut = VIEWS.select(HELD_OUT);
        Views empty = FIT.createEmptyViews(heldOut.ids()).withCoordinates(COORDINATES);

        Prediction prior = FIT.interpolate(empty);
        Prediction posterior = FIT.interpolate(heldOut);
        Prediction cells = FIT.impute(empty, "a");

        assertThat(AnnotatedStudy.computeSimilarity(prior.mean().column(WAVE), STUDY.getScores(0, HELD_OUT)))
                .isCloseTo(Math.sqrt(0.8), within(0.05));
        // The sd of 150 standardised errors has a standard error of 0.06.
        double[] revisions =
                Vectors.difference(posterior.mean().column(WAVE), prior.mean().column(WAVE));
        assertThat(Vectors.norm(revisions) / Vectors.norm(prior.sd().column(WAVE)))
                .isCloseTo(0.95, within(0.18));
        assertThat(Vectors.maxAbs(posterior.sd().column(WAVE))).isLessThan(0.25);
        double[] errors = Vectors.difference(
                cells.mean().toMatrix().data, heldOut.get("a").values().data);
        assertThat(Vectors.norm(errors) / Vectors.norm(cells.sd().toMatrix().data))
                .isCloseTo(1, within(0.1));
    }

    @Test
    void tellsASharedSurfaceFromCurvesThatDifferByGroup() {
        Random random = new Random(2);
        double[] heights = random.doubles(240).toArray();
        // Time repeats 8 values. The second factor has opposite signs in the two groups.
        AnnotatedStudy study = new AnnotatedStudy(
                random,
                heights.length,
                new double[] {0.5, 1},
                row -> 1.4 * Math.cos(2 * Math.PI * heights[row]),
                row -> (row % 2 == 0 ? 1 : -1) * (row / 2 % 8 - 3.5) / 2.3);
        Views views = study.createViews(15)
                .withCoordinates(study.annotate("time", row -> row / 2 % 8).withNumbers("height", heights));
        int[] rows = study.selectRows(row -> true);

        ArdFit fit = Gfa.defaults().basisSize(24).draws(100).tol(1e-5).fit(views);

        int shared = study.findComponent(fit.jointScores(views), 0, rows);
        Table smoothness = fit.smoothness();
        assertThat(smoothness.row("smoothness")).containsExactly(new double[] {1, 1}, within(0.1));
        assertThat(smoothness.row("sharedness")[shared]).isGreaterThan(0.9);
        assertThat(smoothness.row("sharedness")[1 - shared]).isLessThan(0.1);
    }

    @Test
    void refusesMissingConstantAndDistantCoordinates() {
        assertThatThrownBy(() -> FIT.jointScores(Views.of(VIEWS.get("a"))))
                .hasMessageContainingAll("day", "`coordinates`");
        assertThatThrownBy(() ->
                        FIT.interpolate(VIEWS.withCoordinates(STUDY.annotate("day", row -> row == 7 ? 200 : 120))))
                .hasMessageContainingAll("\"s7\"", "extrapolates only");
        assertThatThrownBy(() -> Gfa.defaults()
                        .fit(VIEWS.withCoordinates(STUDY.annotate("day", row -> row == 7 ? Double.NaN : row))))
                .hasMessageContainingAll("lack the coordinate", "s7");
        assertThatThrownBy(() -> Gfa.defaults().fit(VIEWS.withCoordinates(STUDY.annotate("day", row -> 3))))
                .hasMessageContaining("in every training sample");
    }
}
