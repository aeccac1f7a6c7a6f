package parallax.cca.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import parallax.cca.FittedModel;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.linear.Pls;
import parallax.cca.ppca.ProbabilisticPca;
import parallax.cca.report.internal.Results;
import parallax.cca.report.internal.Samples;

class LabelFindingsTest {
    private static final int SAMPLE_COUNT = 96;
    private static final List<String> IDS =
            IntStream.range(0, SAMPLE_COUNT).mapToObj(i -> "s" + i).toList();

    private final Random random = new Random(1);

    private static double[] tabulate(IntToDoubleFunction value) {
        return IntStream.range(0, SAMPLE_COUNT).mapToDouble(value).toArray();
    }

    /** Each signal is a feature, on a scale that makes it the factor of the same index. */
    private Views createViews(double[]... signals) {
        double[][] rows = new double[SAMPLE_COUNT][signals.length + 2];
        for (int row = 0; row < SAMPLE_COUNT; row++) {
            int i = row;
            Arrays.setAll(
                    rows[i],
                    j -> j < signals.length ? signals[j][i] * Math.pow(5, signals.length - j) : random.nextGaussian());
        }
        return Views.of(View.of("x", IDS, null, rows));
    }

    private static List<String> listFindings(FittedModel fit, Views views, SampleTable labels) {
        Analysis analysis = Analysis.of(fit, views).withLabels(labels);
        return new Samples(new Results(analysis, analysis.outputs())).findings();
    }

    @Test
    void namesEveryFactorOfEveryLabelAndReadsCodesAsCategories() {
        // No line through the codes 1 to 12 fits these effects.
        Views views = createViews(
                tabulate(i -> Math.cos((i % 12 - 5.5) * Math.PI / 3) + 0.3 * random.nextGaussian()),
                tabulate(i -> random.nextGaussian()),
                tabulate(i -> Math.cos((i % 12 - 5.5) * Math.PI / 2) + 0.3 * random.nextGaussian()),
                tabulate(i -> i / 30.0 + 0.3 * random.nextGaussian()));
        SampleTable labels = SampleTable.of(IDS);
        for (int column = 0; column < 30; column++) {
            labels = labels.withNumbers("noise" + column, tabulate(i -> random.nextGaussian()));
        }
        labels = labels.withNumbers("study", tabulate(i -> i % 12 + 1)).withNumbers("age", tabulate(i -> 20 + i / 2));
        assertThat(listFindings(ProbabilisticPca.defaults().latentDimensions(4).fit(views), views, labels))
                .satisfiesExactlyInAnyOrder(
                        finding -> assertThat(finding)
                                .matches(
                                        "Factors 1 and 3 follow the label study, which accounts for [789]\\d% and [789]\\d% of their variances."),
                        finding -> assertThat(finding).startsWith("Factor 4 follows the label age"));
    }

    @Test
    void neitherAnOutcomeThatGuidedTheFitNorACopyOfItIsADiscovery() {
        double[][] noise = Stream.generate(() ->
                        DoubleStream.generate(random::nextGaussian).limit(200).toArray())
                .limit(SAMPLE_COUNT)
                .toArray(double[][]::new);
        List<String> classes =
                IntStream.range(0, SAMPLE_COUNT).mapToObj(i -> "c" + i % 2).toList();
        Views views = Views.of(View.of("x", IDS, null, noise))
                .withOutcome(SampleTable.of(IDS).withCategories("class", classes));
        SampleTable labels = SampleTable.of(IDS)
                .withCategories("copy", classes)
                .withNumbers("proxy", tabulate(i -> i % 2 + 0.3 * random.nextGaussian()));
        assertThat(listFindings(Pls.defaults().fit(views), views, labels))
                .singleElement()
                .asString()
                .contains("The outcome class guided the fit", "not a discovery");
    }

    @Test
    void aLabelIsNotHiddenBySampleGroupsOfTheSameName() {
        SampleTable table = SampleTable.of(IDS);
        Views views = createViews(tabulate(i -> i % 2 + 0.1 * random.nextGaussian()))
                .withSampleGroups(table.withCategories(
                        "group",
                        IntStream.range(0, SAMPLE_COUNT)
                                .mapToObj(i -> "batch" + i % 3)
                                .toList()));
        assertThat(listFindings(
                        ProbabilisticPca.defaults().fit(views),
                        views,
                        table.withNumbers("group", tabulate(i -> i % 2))))
                .singleElement()
                .asString()
                .startsWith("Factor 1 follows the label group (labels)");
    }

    @Test
    void randomLabelsAreRarelyFindingsEvenWhereOutliersDriveTheFactors() {
        Views views = createViews(
                tabulate(i -> (i == 0 ? 40 : 0) + random.nextGaussian()),
                tabulate(i -> (i == 1 ? 40 : 0) + random.nextGaussian()),
                tabulate(i -> random.nextGaussian()));
        FittedModel fit = ProbabilisticPca.defaults().latentDimensions(3).fit(views);
        int falseAlarmCount = 0;
        for (int trial = 0; trial < 60; trial++) {
            SampleTable labels = SampleTable.of(IDS);
            for (int column = 0; column < 8; column++) {
                labels =
                        labels.withNumbers("label" + column, tabulate(i -> Math.floor(-Math.log(random.nextDouble()))));
            }
            falseAlarmCount += listFindings(fit, views, labels).isEmpty() ? 0 : 1;
        }
        // At a familywise rate of 5%, more than 8 of 60 has probability 0.003.
        assertThat(falseAlarmCount).isLessThanOrEqualTo(8);
    }
}
