package parallax.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.DoubleStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class NumberFormatsTest {
    @Test
    void roundsToThePrecisionOfTheError() {
        assertThat(NumberFormats.beside(1234567.891234, 0.0123, 2)).isEqualTo("1234567.891");
        assertThat(NumberFormats.beside(-0.0004, 2.5, 3)).isEqualTo("0.00");
        assertThat(NumberFormats.beside(1.23456e-9, 2e-11, 2)).isEqualTo("1.235e-9");
        assertThat(NumberFormats.beside(2.5, 0, 2)).isEqualTo("2.500");
        assertThat(NumberFormats.beside(0, Double.NaN, 2)).isEqualTo("0");
        assertThat(NumberFormats.significant(Double.NaN, 2)).isEqualTo("\u2013");
        assertThat(NumberFormats.significant(Double.NEGATIVE_INFINITY, 2)).isEqualTo("-\u221e");
    }

    @Property(tries = 300, seed = "1")
    void significantDigitsAreRightAtAnySize(
            @ForAll @DoubleRange(min = -9, max = 9) double lead,
            @ForAll @IntRange(min = -300, max = 300) int exponent) {
        double value = lead * Math.pow(10, exponent);
        assertThat(NumberFormats.significant(value, 3)).hasSizeLessThan(12);
        assertThat(Double.parseDouble(NumberFormats.significant(value, 3)))
                .isCloseTo(value, within(0.00501 * Math.abs(value)));
    }

    @Test
    void formatsPercentagesAndCounts() {
        assertThat(DoubleStream.of(0, 0.004, 0.5, 0.996, 1).mapToObj(NumberFormats::percent))
                .containsExactly("0%", "0.4%", "50%", "99.6%", "100%");
        assertThat(NumberFormats.count(-123_456)).isEqualTo("-123,456");
        assertThat(NumberFormats.count(1, "view") + ", " + NumberFormats.count(1000, "view"))
                .isEqualTo("1 view, 1,000 views");
    }
}
