package parallax.inference.svi.internal.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.svi.Guide;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.tensor.Dim;

class FlatDirectionDiagnosticTest {
    private static final Dim GROUP = Dim.of("group", 6);
    private static final Dim ROW = Dim.of("row", 8);

    /** With its prior written as a factor, nothing shows that this is a hierarchy. */
    @ParameterizedTest
    @ValueSource(doubles = {1e-8, 1e-4, 1, 1e2})
    void aFitThatRestsFarFromTheDataIsFlagged(double unit) {
        Expr y = Expr.of(new Random(1).doubles(48).toArray(), GROUP, ROW)
                .plus(1e8)
                .times(unit);
        Model model = Model.of(m -> {
            Expr level = m.sample("level", Flat.real(), GROUP);
            m.factor("tie", Normal.meanSd(m.sample("mu", Flat.real()), unit).logDensity(level));
            m.factor(
                    "y",
                    StudentT.dfLocationScale(8, level, m.sample("sd", HalfNormal.scale(unit)))
                            .logDensity(y));
        });
        for (int seed = 0; seed < 3; seed++) {
            var fit = Svi.defaults().seed(seed).fit(model);
            assertThat(Math.abs(fit.mean("mu").get() / unit - 1e8) < 2 || isFlagged(fit.warnings()))
                    .isTrue();
        }
    }

    /** Along a + b, the posterior is about as many times wider than independent normals as the prior is than the tie. */
    @Test
    void onlyAGuideThatIsFarTooNarrowIsFlagged() {
        assertThat(isFlagged(Svi.defaults().fit(tied(30)).warnings())).isTrue();
        assertThat(isFlagged(Svi.defaults().fit(tied(3)).warnings())).isFalse();
        assertThat(Svi.defaults().guide(Guide.fullRank()).fit(tied(30)).warnings())
                .isEmpty();
    }

    private static Model tied(double priorSd) {
        return Model.of(m -> m.sample("b", Normal.meanSd(m.sample("a", Normal.meanSd(0, priorSd)), 1)));
    }

    private static boolean isFlagged(List<String> warnings) {
        return warnings.stream().anyMatch(text -> text.contains("its means may be wrong"));
    }
}
