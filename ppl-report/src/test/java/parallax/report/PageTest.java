package parallax.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.BadInputException;
import parallax.distribution.Normal;
import parallax.model.Model;

/** The file as text. The multi-view report's module opens such pages in a browser. */
class PageTest {
    @TempDir
    private Path directory;

    private String html(Page page) throws IOException {
        page.write(directory.resolve("page.html"));
        return Files.readString(directory.resolve("page.html"));
    }

    @Test
    void textIsNeverMarkup() throws IOException {
        String name = "</script><marquee a=\"&lt;\">";
        double[] one = {1};
        List<Figure> figures = List.of(
                Chart.titled(name).axes(name, name).line(name, one).ticks(List.of(name)),
                Bars.over(name, List.of(name)).series(name, one),
                HeatMap.of(name, List.of(name), List.of(name), new double[][] {one}),
                PointCloud.of(name, List.of(name)).axis(name, one).colouredBy(name, List.of(name)),
                BoxPlots.of(name, List.of(name)).variable(name, one).groupedBy(name, List.of(name)),
                ClusteredHeatMap.of(name, List.of(name), List.of(name), new double[][] {one})
                        .annotateRows(name, List.of(name)),
                SearchTable.of(name, name, List.of(name)).sheet(name, List.of(name), new double[][] {one}),
                TextTable.of(name, List.of(name)).row(List.of(name)),
                Listing.of(name, name),
                ModelDiagram.of(
                        name,
                        Model.of(m -> m.sample(name, Normal.standard(), m.dim(name, 2)))
                                .graph()));
        Page page = Page.titled(name)
                .section(name)
                .text(name)
                .facts(Map.of(name, name))
                .findings(List.of(name))
                .warnings(List.of(name))
                .menu(name, 2, Map.of(name, figures));
        assertThat(html(page))
                .doesNotContain("<marquee")
                .contains(
                        "<h1>&lt;/script&gt;&lt;marquee a=&quot;&amp;lt;&quot;&gt;</h1>",
                        "\"\\u003c/script>\\u003cmarquee a=\\\"&lt;\\\">\"");
    }

    @Test
    void numbersAreKeptExactlyAndOnce() throws IOException {
        double[] values = {1e9 + 1e-6, Double.NaN, 1e-300};
        ByteBuffer bytes = ByteBuffer.allocate(24).order(ByteOrder.LITTLE_ENDIAN);
        Arrays.stream(values).forEach(bytes::putDouble);
        Chart chart = Chart.titled("").line("a", values, values).points("b", values, values);
        values[0] = 0;
        assertThat(html(Page.titled("").row(chart)))
                .containsOnlyOnce(Base64.getEncoder().encodeToString(bytes.array()));
    }

    @Test
    void valuesThatDoNotLineUpAreRefusedWithTheFiguresName() {
        List<ThrowingCallable> invalidCases = List.of(
                () -> Chart.titled("Fit").line("", new double[2], new double[3]),
                () -> Bars.over("Fit", List.of("a")).series("", new double[3]),
                () -> HeatMap.of("Fit", List.of("a"), List.of("b"), new double[1][3]),
                () -> PointCloud.of("Fit", List.of("a")).panel(0, 1),
                () -> BoxPlots.of("Fit", List.of("a"))
                        .variable("", new double[1])
                        .panel(0, 0),
                () -> ClusteredHeatMap.of("Fit", List.of("a"), List.of("b"), new double[1][1])
                        .subset("", 1),
                () -> SearchTable.of("Fit", "", List.of("a")).column("", new double[2]),
                () -> TextTable.of("Fit", List.of("a")).row(List.of()));
        for (ThrowingCallable invalidCase : invalidCases) {
            assertThatThrownBy(invalidCase)
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("\"Fit\"");
        }
    }
}
