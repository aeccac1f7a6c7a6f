package parallax.cca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.cca.internal.data.Association;

class ViewsTest {
    private static final double NA = Double.NaN;

    private static View view(String name, String ids, double[]... rows) {
        return View.of(name, List.of(ids.split(" ")), null, rows);
    }

    private static double[] row(double... values) {
        return values;
    }

    @Test
    void rowsAreJoinedByIdAndALackingSampleIsMissing() {
        Views views =
                Views.of(view("a", "x y z", row(1), row(2), row(3)), view("b", "w z x", row(40), row(30), row(10)));
        assertThat(views.ids()).containsExactly("x", "y", "z", "w");
        assertThat(views.get("a").values().data).containsExactly(1, 2, 3, NA);
        assertThat(views.get("b").values().data).containsExactly(10, NA, 30, 40);
        assertThat(views.get("b").isAbsent(1)).isTrue();
        assertThat(views.get("b").isComplete()).isFalse();
    }

    @Test
    void annotationsFollowTheirSamplesThroughSelectionAndResampling() {
        SampleTable samples = SampleTable.of(List.of("z", "x", "y"))
                .withNumbers("study", 2, 1, 1)
                .withNumbers("time", 30, 10, 20);
        Views views = Views.of(view("a", "x y z", row(1), row(2), row(3)), view("b", "x y z", row(4), row(5), row(6)))
                .withSampleGroups(samples.select(List.of("study")))
                .withCoordinates(samples.select(List.of("time")));

        Views derived = views.select(2, 0).without("b").resample(1, 0, 0);

        assertThat(derived.findAnnotation(Views.Annotation.GROUP).orElseThrow().categories("study"))
                .containsExactly("1", "2", "2");
        assertThat(derived.findAnnotation(Views.Annotation.COORDINATES)
                        .orElseThrow()
                        .numbers("time"))
                .containsExactly(10, 30, 30);
        assertThatThrownBy(() -> views.withSampleGroups(samples)).hasMessageContaining("must be one column");
    }

    @Test
    void aViewWithoutIdsPairsByPosition() {
        View bare = View.of("bare", new double[][] {{5}, {6}});
        assertThat(Views.of(bare, view("a", "x y", row(1), row(2))).get("bare").ids())
                .containsExactly("x", "y");
        assertThatThrownBy(() -> Views.of(bare, view("a", "x", row(1))))
                .hasMessageContainingAll("\"a\" has 1", "\"bare\" has 2");
        assertThatThrownBy(() -> Views.of(bare, view("a", "x y", row(1), row(2)), view("b", "y x", row(1), row(2))))
                .hasMessageContaining("Give every view ids");
    }

    @Test
    void errorsNameTheViewTheIndexAndTheValue() {
        assertThatThrownBy(() -> view("a", "x y", row(1, NA), row(2, Double.NEGATIVE_INFINITY)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"a\"", "sample \"y\"", "column 2", "-Infinity");
        assertThatThrownBy(() -> view("a", "x", row(Double.POSITIVE_INFINITY))).hasMessageContaining("Infinity");
        assertThatThrownBy(() -> view("a", "x y", row(1), row(1e200))).hasMessageContaining("1.0E200");
        assertThatThrownBy(() -> view("a", "x y", row(1, 2), row(3))).hasMessageContaining("row 2 has 1 values");
        assertThatThrownBy(() -> view("a", "x y x", row(1), row(2), row(3)))
                .hasMessageContaining("id 1 and id 3 are both \"x\"");
        assertThatThrownBy(() -> Views.of(view("a", "x", row(1)), view("a", "x", row(1))))
                .hasMessageContaining("Two views");
        assertThatThrownBy(() -> Views.of(view("a", "x", row(1)), view("b", "s_x", row(1))))
                .hasMessageContainingAll("shares no id", "\"x\"", "\"s_x\"");
    }

    @Test
    void scalingUsesTheObservedCellsAndFindsFeaturesByName() {
        View training =
                View.of("a", null, List.of("p", "q"), new double[][] {{NA, 7}, {1e9 + 1, 7}, {1e9 + 3, 7}, {1e9 + 5, 7}
                });
        Scaling scaling = Scaling.of(training, true, true);
        assertThat(scaling.means()).containsExactly(1e9 + 3, 7);
        assertThat(scaling.scales()).containsExactly(2, 1);
        assertThat(scaling.variances()).containsExactly(1, 0);
        DMatrixRMaj scaled =
                scaling.apply(View.of("a", null, List.of("extra", "q", "p"), new double[][] {{0, NA, 1e9 + 7}}));
        assertThat(scaled.data).containsExactly(2, NA);
        assertThat(scaling.restore(scaled).data).containsExactly(1e9 + 7, NA);
        assertThatThrownBy(() -> scaling.apply(View.of("a", null, List.of("q"), new double[][] {{1}})))
                .hasMessageContainingAll("lacks", "\"p\"");
    }

    @Test
    void loadingsOfAnIncompleteViewUseTheObservedPairs() {
        View view = View.of("a", new double[][] {{1, 5}, {2, NA}, {3, 1}, {NA, NA}, {9, 3}});
        DMatrixRMaj scores = new DMatrixRMaj(new double[] {0, 100, 4, NA, 2});
        assertThat(new Association(view.cells(), view.summary(), row(1, 1), scores)
                        .correlations()
                        .get(1, 0))
                .isCloseTo(-1, within(1e-12));
    }
}
