package parallax.cca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.BadInputException;
import parallax.cca.Option.Range;

class OptionsTest {
    private enum Route {
        MEAN_FIELD,
        NUTS
    }

    private static final Option<List<Double>> L1_RATIO =
            Option.number("l1Ratio", 0.5, Range.from(0).to(1), "").perView();
    private static final Option<Route> ROUTE = Option.choice("route", Route.NUTS, "");
    private static final Option<Integer> SPAN =
            Option.integer("span", 1, Range.from(1), "").automatic("all");
    private static final Options DEFAULTS = Method.named("test", "")
            .with(L1_RATIO, ROUTE, SPAN, Options.STANDARDIZE.byDefault(true))
            .defaults();

    @Test
    void textSetsWhatTheTypedFormSetsAndReadsBack() {
        Options typed = DEFAULTS.with(L1_RATIO, List.of(1e-8, 1.0)).with(ROUTE, Route.MEAN_FIELD);
        assertThat(DEFAULTS.with("l1-ratio", "1e-8, 1").with("route", "mean-field"))
                .isEqualTo(typed);
        Options read = DEFAULTS;
        for (Map.Entry<String, String> entry : typed.toText().entrySet()) {
            read = read.with(entry.getKey(), entry.getValue());
        }
        assertThat(read).isEqualTo(typed).isNotEqualTo(DEFAULTS);
    }

    @Test
    void aMethodCanChangeADefaultOrLeaveItToTheData() {
        assertThat(DEFAULTS.get(Options.STANDARDIZE)).isTrue();
        assertThat(DEFAULTS.find(SPAN)).isEmpty();
        assertThat(DEFAULTS.with(SPAN, 3).find(SPAN)).contains(3);
    }

    @ParameterizedTest
    @CsvSource({
        "l1Ratio,1.5,'in [0, 1]'",
        "l1Ratio,NaN,NaN",
        "l1Ratio,'0.1,',\"0.1",
        "l1Ratio,1f,1f",
        "span,0,at least 1",
        "span,2.5,whole",
        "route,x,'mean-field, nuts'",
        "spam,1,`span`"
    })
    void aBadValueNamesTheOptionAndWhatIsValid(String name, String value, String expected) {
        assertThatThrownBy(() -> DEFAULTS.with(name, value))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(name, expected);
    }
}
