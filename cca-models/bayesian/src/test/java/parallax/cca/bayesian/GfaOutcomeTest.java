package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Accuracy;

class GfaOutcomeTest {
    private static final Gfa SMALL = Gfa.defaults().latentDimensions(3).calibrationFolds(3);

    /** Unit noise, in which the odd rows have {@code shift} added to 3 of the 120 features. */
    private static Views drawView(int rowCount, double shift, long seed) {
        Random random = new Random(seed);
        double[][] rows = new double[rowCount][120];
        for (int i = 0; i < rowCount; i++) {
            int row = i;
            Arrays.setAll(rows[i], j -> random.nextGaussian() + (j < 3 ? shift * (row % 2) : 0));
        }
        return Views.of(View.of("a", rows));
    }

    private static SampleTable createClasses(int rowCount, IntFunction<String> label) {
        return SampleTable.withoutIds(rowCount)
                .withCategories(
                        "y", IntStream.range(0, rowCount).mapToObj(label).toList());
    }

    @Test
    void anOutcomeRevealsAFactorThatIsTooWeakToFindWithoutIt() {
        Views training = drawView(300, 1.2, 1);

        ArdFit fit = SMALL.fit(training.withOutcome(createClasses(300, row -> row < 280 ? "c" + row % 2 : "")));

        assertThat(SMALL.fit(training).components()).isZero();
        assertThat(fit.samples()).isEqualTo(300);
        assertThat(fit.privateComponents("a")).containsExactly(0);
        // The Bayes error is 15%, and about 20% with a noisy loading for every feature.
        assertThat(Accuracy.of(fit, drawView(500, 1.2, 2), createClasses(500, row -> "c" + row % 2))
                        .errorRate())
                .isLessThan(0.27);
    }

    @Test
    void noiseGivesNoFactorAndTheClassFrequencies() {
        Views noise = drawView(40, 0, 3).withOutcome(createClasses(40, row -> row % 4 == 0 ? "rare" : "common"));

        ArdFit fit = SMALL.fit(noise);

        assertThat(fit.components()).isZero();
        assertThat(Arrays.stream(fit.predict(noise, "y").mean().column(1)).boxed())
                .allSatisfy(probability -> assertThat(probability).isBetween(0.2, 0.3));
    }
}
