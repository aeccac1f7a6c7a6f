package parallax.cca.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.assertClose;
import static parallax.cca.Fixtures.assertSameWeights;
import static parallax.cca.Fixtures.reference;
import static parallax.cca.Fixtures.scores;
import static parallax.cca.Fixtures.withColumn;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.cca.analysis.CrossValidation;
import parallax.cca.analysis.Grid;
import parallax.cca.analysis.PermutationTest;
import parallax.cca.analysis.Significance;
import parallax.cca.analysis.Tuning;
import parallax.cca.linear.LinearFit;
import parallax.cca.linear.MultisetCca;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

class KernelCcaTest {
    /** The values are cca_zoo 4's: the scores of row 46 in the first and last views, after a fit to 40 rows. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "tall; linear; 1; 0.1; 2.282872231; 0.800733025; 1.949015955; 1.878460434",
                "tall; rbf; 0.02; 0.1; 0.911211842; 0.109706291; 1.007690974; 0.869931564",
                "tall; poly; 0.01; 0.5; 0.847608695; 0.416612473; 0.698260280; 0.430072062",
                "tall; sigmoid; 0.01; 0.01; 1.473883819; 0.954792885; 1.414692125; 1.200436047",
                "tall; laplacian; 0.05; 0.01; 0.739116512; 0.043160305; 1.116528527; -0.845589046",
                "tall; cosine; 1; 0.1; 1.221466084; 0.397606738; 1.151992117; 1.140555561",
                "three; rbf; 0.05; 0.01; 0.010387697; 0.849344210; -0.120165720; 0.132891115",
                "three; poly,rbf,linear; 0.05; 1; 0.024944929; 0.428949581; 0.171096036; -0.200187842",
                "wide; rbf; 0.005; 0.1; 0.187992572; 0.039014738; -0.124769866; -0.019944973",
            })
    void scoresOfANewRowEqualThoseOfCcaZoo(
            String data,
            String kernels,
            double gamma,
            double c,
            double first1,
            double first2,
            double last1,
            double last2) {
        Views views = reference(data);
        KernelFit fit = KernelCca.defaults()
                .with("kernel", kernels)
                .gamma(gamma)
                .c(c)
                .latentDimensions(2)
                .fit(views.select(Matrices.indices(40)));
        double[] first = scores(fit, views.select(45), 0).data;
        double[] last = scores(fit, views.select(45), views.size() - 1).data;
        double[] signs = Arrays.stream(first).map(Math::signum).toArray();
        assertThat(Vectors.concatenate(Vectors.product(first, signs), Vectors.product(last, signs)))
                .containsExactly(new double[] {first1, first2, last1, last2}, within(1e-7));
    }

    @ParameterizedTest
    @CsvSource({"tall, 1000", "tall, 20", "three, 20", "wide, 1000"})
    void theLinearKernelGivesRidgeCca(String data, int landmarkCount) {
        Views views = reference(data);
        KernelFit actual = KernelCca.defaults()
                .kernel(Kernel.LINEAR)
                .c(0.3)
                .landmarks(landmarkCount)
                .latentDimensions(2)
                .fit(views);
        LinearFit expected = MultisetCca.defaults().c(0.3).latentDimensions(2).fit(views);
        assertSameWeights(actual, expected, 1e-8);
        assertClose(scores(actual, views, 1), scores(expected, views, 1), 1e-8);
        assertClose(
                actual.predict(views, "view2").mean().toMatrix(),
                expected.predict(views, "view2").mean().toMatrix(),
                1e-7);
        assertClose(
                actual.predict(views, "view2").sd().toMatrix(),
                expected.predict(views, "view2").sd().toMatrix(),
                1e-7);
    }

    @ParameterizedTest
    @EnumSource(Kernel.class)
    void weightsAreTheRootMeanSquareOfFiniteDifferences(Kernel kernel) {
        Views views = generateQuadratic(1, 30, 1);
        KernelFit fit = KernelCca.defaults().kernel(kernel).fit(views);
        double step = 1e-5;
        for (int feature = 0; feature < 3; feature++) {
            double[] derivatives = Vectors.scale(
                    0.5 / step,
                    Vectors.difference(
                            scores(fit, withColumn(views, feature, x -> x + step), 0).data,
                            scores(fit, withColumn(views, feature, x -> x - step), 0).data));
            assertThat(fit.weights("view1").get(feature, 0))
                    .isCloseTo(
                            Math.copySign(Vectors.norm(derivatives) / Math.sqrt(30), Vectors.sum(derivatives)),
                            within(1e-5));
        }
    }

    @ParameterizedTest
    @CsvSource({"200, 1000", "5000, 60"})
    void defaultsFindAQuadraticRelationThatLinearCcaMisses(int rowCount, int landmarkCount) {
        Views training = generateQuadratic(1, rowCount, 1);
        Views test = generateQuadratic(2, 1000, 1);
        KernelFit fit = KernelCca.defaults().landmarks(landmarkCount).fit(training);
        assertThat(fit.score(test)[0]).isGreaterThan(0.85);
        assertThat(MultisetCca.defaults().fit(training).score(test)[0]).isLessThan(0.15);
        assertThat(fit.countLandmarks("view1")).isLessThanOrEqualTo(landmarkCount);
        double[] weights = fit.weights("view1").column(0);
        assertThat(Math.abs(weights[0])).isGreaterThan(3 * Math.hypot(weights[1], weights[2]));
    }

    @Test
    void anOutcomeThatNoLineSeparatesIsClassified() {
        Views training = generateQuadratic(1, 120, 1).without("view2");
        Views test = generateQuadratic(2, 200, 1).without("view2");
        Function<Views, List<String>> label = views -> IntStream.range(0, views.samples())
                .mapToObj(row -> Math.abs(views.get(0).get(row, 0)) > 1 ? "outer" : "inner")
                .toList();
        List<String> predicted = KernelCca.defaults()
                .fit(training.withOutcome(
                        SampleTable.of(training.ids()).withCategories("region", label.apply(training))))
                .classify(test);
        List<String> expected = label.apply(test);
        assertThat(IntStream.range(0, 200)
                        .filter(row -> predicted.get(row).equals(expected.get(row)))
                        .count())
                .isGreaterThan(170);
    }

    @Test
    void noiseIsNoFinding() {
        Views noise = generateQuadratic(3, 200, 0);
        Analysis analysis = Analysis.fit(KernelCca.defaults(), noise, Progress.NONE);
        assertThat(analysis.fit().score(noise)[0]).isLessThan(0.6);
        assertThat(analysis.needsHeldOutSamples()).isTrue();
        assertThat(analysis.outputs().summary().get("headline")).asString().contains("no evidence");
        assertThat(CrossValidation.defaults()
                        .evaluate(KernelCca.defaults(), noise)
                        .hasFinding())
                .isFalse();
    }

    /** The views share one binary variable, whose effect on their spread would pass for a second component. */
    @Test
    void thePermutationTestGivesOnlyTheFirstComponentAPValue() {
        Random random = new Random(1);
        double[][][] rows = new double[2][40][1];
        for (int i = 0; i < 40; i++) {
            for (double[][] view : rows) {
                view[i][0] = i % 2 * (1 + 0.2 * random.nextGaussian()) + 0.05 * random.nextGaussian();
            }
        }

        Significance test = PermutationTest.defaults()
                .permutations(39)
                .test(KernelCca.defaults().latentDimensions(2), Views.of(rows));

        assertThat(test.pValues()).containsExactly(0.025, Double.NaN);
    }

    @Test
    void aTunedTestGivesEachSettingItsOwnFeatureSpace() {
        Views views = generateQuadratic(4, 45, 1);
        Tuning<KernelFit> tuning = CrossValidation.defaults()
                .folds(3)
                .tune(KernelCca.defaults(), Grid.of("kernel", List.of("linear", "rbf")), views);
        assertThat(tuning.best().setting()).containsEntry("kernel", "rbf");
        Significance test = PermutationTest.defaults().permutations(19).test(tuning, views);
        assertThat(test.pValues()).containsExactly(0.05);
        assertThat(test.statistics().get(0))
                .isCloseTo(tuning.estimator().fit(views).score(views)[0], within(1e-7));
    }

    @Test
    void aTrivialFitAConstantComponentAndAnOverflowAreRefused() {
        Views views = generateQuadratic(1, 30, 1);
        assertThatThrownBy(() -> KernelCca.defaults().c(0).fit(views))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("correlation of 1 is automatic");
        double[][] binary =
                IntStream.range(0, 30).mapToObj(i -> new double[] {i % 2}).toArray(double[][]::new);
        assertThatThrownBy(() -> KernelCca.defaults()
                        .latentDimensions(2)
                        .fit(Views.of(binary, views.get(0).values().get2DData())))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("has rank 1");
        assertThatThrownBy(() ->
                        KernelCca.defaults().kernel(Kernel.POLY).gamma(1e200).fit(views))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("Lower `gamma`");
    }

    /** The first feature of view 2 is {@code strength} times the square of that of view 1, plus noise. */
    private static Views generateQuadratic(long seed, int rowCount, double strength) {
        Random random = new Random(seed);
        double[][][] rows = new double[2][rowCount][];
        for (int i = 0; i < rowCount; i++) {
            rows[0][i] = random.doubles(3, -2, 2).toArray();
            rows[1][i] = random.doubles(2, -0.5, 0.5).toArray();
            rows[1][i][0] += strength * rows[0][i][0] * rows[0][i][0];
        }
        return Views.of(rows);
    }
}
