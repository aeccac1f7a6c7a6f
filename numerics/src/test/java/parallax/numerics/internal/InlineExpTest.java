package parallax.numerics.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InlineExpTest {
    @ParameterizedTest
    @ValueSource(doubles = {1e-12, 1e-3, 1, 40, 750})
    void isWithinTwoUnitsInTheLastPlaceOfTheStrictExponential(double reach) {
        double worst = new Random(1)
                .doubles(100_000, -reach, Math.min(reach, 709))
                .map(x -> Math.abs(InlineExp.of(x) - StrictMath.exp(x)) / Math.ulp(StrictMath.exp(x)))
                .max()
                .orElseThrow();
        assertThat(worst).isLessThanOrEqualTo(2);
    }

    @Test
    void keepsTheSpecialValues() {
        assertThat(InlineExp.of(0)).isEqualTo(1);
        assertThat(InlineExp.of(Double.NEGATIVE_INFINITY)).isZero();
        assertThat(InlineExp.of(710)).isEqualTo(Double.POSITIVE_INFINITY);
        assertThat(InlineExp.of(Double.NaN)).isNaN();
    }
}
