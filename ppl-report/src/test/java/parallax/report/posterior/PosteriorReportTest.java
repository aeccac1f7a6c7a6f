package parallax.report.posterior;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.InitStrategy;
import parallax.inference.Prior;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.Site;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;
import parallax.tensor.Dim;

class PosteriorReportTest {
    @TempDir
    private Path directory;

    private String html(Posterior posterior) throws IOException {
        PosteriorReport.of("Report", posterior).write(directory.resolve("report.html"));
        return Files.readString(directory.resolve("report.html"));
    }

    private static Model location(double assumedSd, int rows) {
        Random random = new Random(1);
        double[] y = IntStream.range(0, rows)
                .mapToDouble(row -> row % 10 == 0 ? Double.NaN : 3 + random.nextGaussian())
                .toArray();
        return Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("centre", Normal.meanSd(0, 10)), assumedSd), y, m.dim("row", rows)));
    }

    private static double coverage(Model model) {
        Posterior fit = LaplaceApproximation.defaults().fit(model);
        String finding = new PredictiveCheck(fit, (Site.Observed) model.trace().site("y")).finding();
        return Double.parseDouble(finding.replaceAll(".*\\((.*)%\\)\\.", "$1"));
    }

    /** 2000 values leave an error of about 1 point. Half the true sd covers 2 Phi(0.82) - 1 = 59%. */
    @Test
    void predictiveIntervalsCoverAsTheyShouldOnlyUnderTheRightModel() {
        assertThat(coverage(location(1, 50_000))).isCloseTo(90, within(2.5));
        assertThat(coverage(location(0.5, 3000))).isCloseTo(59, within(3.5));
    }

    @Test
    void theTableHoldsTheSummary() throws IOException {
        Posterior fit = Nuts.defaults().fit(location(1, 20));
        Summary.Row row = fit.summary().row("centre");
        assertThat(html(fit))
                .contains(
                        String.format(
                                Locale.ROOT,
                                ">centre</td><td>%.3f</td><td>%.3f</td><td>%.3f</td>",
                                row.mean(),
                                row.sd(),
                                row.q5()),
                        "The chains agree",
                        "Ranks (R-hat",
                        "observe y[row=20] ~ Normal(mean = centre, sd = 1), 2 missing");
    }

    @Test
    void elementWithTheLargestRhatIsPlottedFirst() {
        Model model = Model.of(m -> {
            Dim cell = m.dim("cell", 40);
            Expr x = m.sample("x", Normal.meanSd(0, 3), cell);
            m.observe("y", Normal.meanSd(x.at(cell, 33).square(), 0.1), 9);
        });
        Posterior fit = Nuts.defaults()
                .initStrategy(InitStrategy.uniform())
                .chains(6)
                .warmup(150)
                .draws(100)
                .fit(model);
        List<ParameterElement> cells = ParameterElement.selectByPriority(fit, 3);
        assertThat(cells).extracting(ParameterElement::name).containsExactly("x[33]", "x[0]", "x[1]");
        assertThat(cells.get(0).draws()).containsExactly(fit.draws("x").cell(33));
    }

    @Test
    void aLargeModelGivesASmallPageThatSaysWhatItLeavesOut() throws IOException {
        Model model = Model.of(m -> {
            for (int i = 0; i < 100; i++) {
                m.observe(
                        "y" + i,
                        Normal.meanSd(
                                m.sample("x" + i, Normal.standard(), m.dim("cell", 20))
                                        .sum(),
                                1),
                        i);
            }
        });
        assertThat(html(Prior.defaults().draws(200).fit(model)))
                .hasSizeLessThan(2_000_000)
                .contains(
                        "300 of the 2,000 numbers",
                        "200 sites are too many to draw",
                        "first 6 of 100 observed sites",
                        "have not seen the data");
    }
}
