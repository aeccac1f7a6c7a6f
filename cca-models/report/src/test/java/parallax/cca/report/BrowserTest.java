package parallax.cca.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import parallax.cca.SampleTable;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.Bootstrap;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.DisplayNames;
import parallax.cca.analysis.GeneSetTest;
import parallax.cca.analysis.Grid;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.analysis.Tuning;
import parallax.cca.bayesian.Gfa;
import parallax.cca.linear.RidgeCca;
import parallax.distribution.Bernoulli;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.report.Chart;
import parallax.report.Page;
import parallax.report.posterior.PosteriorReport;
import parallax.tensor.Dim;

class BrowserTest {
    /** Markup, the end of a script, a formula, and the templates and rich text of ECharts. */
    private static final String AWKWARD = "</script><marquee>={b}{a|}&";

    @TempDir
    private Path directory;

    @Test
    void aTunedAndTestedFitIsDrawnAndItsNamesStayText() throws Exception {
        Study study = Study.of(AWKWARD, 40, 0, 6, 5);
        Tuning<?> tuning = CrossValidation.defaults()
                .tune(RidgeCca.defaults().latentDimensions(2), Grid.of("c", 0, 0.001, 0.5), study.views());
        Analysis analysis = study.fit(tuning.estimator())
                .with(tuning)
                .with(PermutationTest.defaults().permutations(19).test(tuning.estimator(), study.views()))
                .with(Bootstrap.defaults().resamples(20).run(tuning.estimator(), study.views()));
        List<String> features = study.views().get(0).featureNames();
        analysis = analysis.with(DisplayNames.of(AWKWARD + "a", Map.of(features.get(3), "x\u0001" + AWKWARD)))
                .with(GeneSetTest.of(Map.of(AWKWARD, features.subList(0, 4)))
                        .minSetSize(4)
                        .test(analysis.fit(), study.views()));
        List<String> seen = Browser.open(AnalysisReport.of(analysis), directory, "Scores.svg", "Scores.png");
        assertThat(seen)
                .contains(
                        "drawn Variance explained", "drawn Held-out correlation", "drawn Component 1: " + AWKWARD + "a")
                .contains("drawn Scores by group", "drawn Correlation circle", "drawn Top features")
                .contains("label " + AWKWARD + "a", "label " + AWKWARD + "f0", "label " + AWKWARD + "1")
                .contains(
                        "saved Top features: Components 1 and 2: x " + AWKWARD,
                        "saved Component 1: " + AWKWARD + "a: x " + AWKWARD)
                .anyMatch(item -> item.startsWith("saved Component 1: top gene sets: " + AWKWARD))
                .anyMatch(item -> item.startsWith("tooltip " + AWKWARD + "s0"))
                .anyMatch(item -> item.startsWith("tooltip " + AWKWARD + "f0"));
        assertTableIsSortedAndSearched(seen, analysis);
        assertSavedFilesAreWhole();
        // From SciPy: Ward's linkage, quartiles, and points of the ellipses by the chi-square and F quantiles.
        assertThat(seen)
                .contains("ward 0,2,1,4,3 10.7432,1.1180,5.6862", "box 1,2.25,3.5,6.25,7")
                .contains("ellipses 8.2764,8.4110,7.9122,8.0051");
    }

    private static List<List<String>> findRows(List<String> seen, String step) {
        String prefix = step + " All 11 features: ";
        String table = seen.stream()
                .filter(item -> item.startsWith(prefix))
                .findFirst()
                .orElseThrow();
        return table.substring(prefix.length())
                .lines()
                .map(row -> List.of(row.split("\t")))
                .toList();
    }

    /** The cells of a row are the name, the id, the view and the loadings. */
    private static void assertTableIsSortedAndSearched(List<String> seen, Analysis analysis) {
        List<List<String>> rows = findRows(seen, "table");
        assertThat(rows)
                .hasSize(11)
                .isSortedAccordingTo(Comparator.comparing(row -> -Math.abs(Double.parseDouble(row.get(3)))));
        for (List<String> row : rows) {
            assertThat(row.subList(3, 5).stream()
                            .mapToDouble(Double::parseDouble)
                            .toArray())
                    .containsExactly(
                            analysis.fit()
                                    .loadings(analysis.views(), row.get(2))
                                    .row(row.get(1)),
                            within(0.0005));
        }
        assertThat(findRows(seen, "descending").stream().limit(2).map(row -> row.get(1)))
                .containsExactly(AWKWARD + "f3", AWKWARD + "f5");
        assertThat(findRows(seen, "search").stream().map(row -> row.get(1)))
                .containsExactly(AWKWARD + "f3", AWKWARD + "f5", AWKWARD + "f3");
    }

    /** The score plot, as the browser saved it under the page's content security policy. */
    private void assertSavedFilesAreWhole() throws Exception {
        Element svg = DocumentBuilderFactory.newDefaultNSInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("Scores.svg").toFile())
                .getDocumentElement();
        assertThat(svg.getNamespaceURI()).isEqualTo("http://www.w3.org/2000/svg");
        NodeList texts = svg.getElementsByTagName("text");
        assertThat(IntStream.range(0, texts.getLength())
                        .mapToObj(i -> texts.item(i).getTextContent()))
                .startsWith("Scores")
                .contains(AWKWARD + "group", AWKWARD + "0", AWKWARD + "1", "Component 1 from " + AWKWARD + "a")
                .anyMatch(text -> text.startsWith("Ellipses are 95% confidence regions"));
        BufferedImage png = ImageIO.read(directory.resolve("Scores.png").toFile());
        assertThat(png.getWidth()).isEqualTo(4 * Integer.parseInt(svg.getAttribute("width")));
        assertThat(png.getHeight()).isEqualTo(4 * Integer.parseInt(svg.getAttribute("height")));
        // The title's colour and both groups' in the legend, on opaque white.
        assertThat(png.getRGB(0, 0, png.getWidth(), 4 * 70, null, 0, png.getWidth()))
                .contains(0xff1c2430, 0xff2166ac, 0xffe08214, 0xffffffff);
    }

    @Test
    void drawsSixViewsWithMissingValuesAndSixteenGroups() throws Exception {
        Analysis analysis = Study.of("", 80, 0.1, 8, 8, 8, 8, 8, 8)
                .fit(Gfa.defaults().latentDimensions(9).standardize(true));
        List<String> types = IntStream.range(0, 80)
                .mapToObj(i -> "a rather long name of type " + i % 16)
                .toList();
        analysis = analysis.withLabels(SampleTable.of(analysis.views().ids()).withCategories("type", types));
        assertThat(Browser.open(AnalysisReport.of(analysis), directory))
                .contains(
                        "drawn Factor 1: a",
                        "drawn Factor 1: f",
                        "drawn Evidence lower bound",
                        "drawn Who has what: blue is known, grey is missing")
                .containsAll(types.stream().map(type -> "saved Scores: " + type).toList());
    }

    @Test
    void anyPosteriorAndEveryKindOfLayerIsDrawn() throws Exception {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", List.of(AWKWARD, "b", "c", "d"));
            Expr effect = m.sample("effect", Normal.meanSd(0, m.sample(AWKWARD, HalfNormal.scale(1))), row);
            m.deterministic("fixed", Expr.of(2));
            m.observe(
                    "level",
                    Normal.meanSd(effect.plus(m.sample("on", Bernoulli.probability(0.5))), 1),
                    new double[] {0.5, 2, Double.NaN, -1},
                    row);
            m.observe("count", Poisson.logRate(effect), new int[] {1, 4, 2, 0}, row);
            m.observe("total", Normal.meanSd(effect.sum(), 1), 2.5);
        });
        double[] x = {1, 10, 100};
        double[] y = {2, Double.NaN, 3};
        double[] many = IntStream.range(0, 4000).asDoubleStream().toArray();
        Page page = PosteriorReport.of(
                        AWKWARD, Nuts.defaults().warmup(150).draws(100).fit(model))
                .row(
                        Chart.titled("path").trajectory("a", x, x).markY("b", 4),
                        Chart.titled("crowd").points("", many, many),
                        Chart.titled("logs").logX().logY().band("", x, y, x).points("", x, y));
        assertThat(Browser.open(page, directory))
                .contains(
                        "drawn " + AWKWARD,
                        "drawn Density",
                        "drawn level: data and replicates",
                        "drawn count: share of each outcome")
                .contains("drawn total: its replicates", "drawn path", "drawn logs", "label " + AWKWARD)
                .anyMatch(item -> item.startsWith("drawn Ranks"))
                .anyMatch(item -> item.matches("saved Graph.*: effect"));
    }
}
