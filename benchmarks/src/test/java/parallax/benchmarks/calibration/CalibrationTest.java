package parallax.benchmarks.calibration;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import parallax.benchmarks.calibration.SimulatedStudy.Truth;

/** A slice of the calibration suite, on small designs. */
class CalibrationTest {
    private static final int DESIGN_COUNT = 15;

    /** Two designs have over 20 views, and take longer than the other 13 together. The suite covers those. */
    private static final int MAX_VIEWS = 10;

    /** At an error rate of 1%, more than two errors in 26 fits have probability 0.002. */
    @ParameterizedTest
    @EnumSource(Truth.class)
    void gfaAndVbccaFindWhatIsThere(Truth truth) {
        Stream<StructureTrial> trials = LongStream.rangeClosed(1001, 1000 + DESIGN_COUNT)
                .mapToObj(seed -> StudyDesign.draw(seed, 1000, 4000))
                .filter(design -> design.widths().size() <= MAX_VIEWS)
                .flatMap(design -> StructureTrial.ESTIMATORS.stream()
                        .map(estimator -> StructureTrial.run(estimator, design, truth)));

        assertThat(trials.filter(trial -> !trial.isCorrect()).map(StructureTrial::design))
                .hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void pccaExplainsTheTrueShareOfVariance() {
        assertThat(LongStream.rangeClosed(1001, 1002).mapToObj(PccaTrial::run))
                .allSatisfy(trial -> assertThat(trial.explainedRatio()).isBetween(0.85, 1.15));
    }
}
