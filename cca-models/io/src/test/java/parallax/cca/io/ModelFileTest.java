package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Outputs;
import parallax.cca.Prediction;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.linear.Cca;
import parallax.numerics.internal.archive.Archive;
import parallax.numerics.internal.linalg.Matrices;

class ModelFileTest {
    @TempDir
    Path directory;

    static Stream<String> methods() {
        return Estimators.all().stream().map(estimator -> estimator.method().name());
    }

    @Test
    void thereAreTwentyEightMethods() {
        assertThat(methods()).hasSize(28).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @MethodSource("methods")
    void aLoadedModelGivesTheSameNumbersAndARowTheSameAloneAsInABatch(String method) throws IOException {
        Estimator<?> estimator = Estimators.named(method)
                .with("latentDimensions", method.equals("trimmed") ? "1" : "2")
                .with("standardize", "true")
                .with("topFeatures", "4");
        Map<String, String> quick = Map.of("draws", "40", "warmup", "60", "chains", "2", "alpha", "0.01");
        for (String option : estimator.options().declared().stream()
                .map(declared -> declared.name())
                .toList()) {
            estimator = quick.containsKey(option) ? estimator.with(option, quick.get(option)) : estimator;
        }
        Views views = Samples.views(method.equals("ppca") ? List.of("x") : List.of("x", "y"));
        FittedModel saved = estimator.fit(views);
        ModelFile.save(saved, directory.resolve(ModelFile.NAME));
        FittedModel loaded = ModelFile.load(directory);

        assertThat(loaded).hasSameClassAs(saved);
        assertThat(ModelFile.toBytes(loaded)).isEqualTo(ModelFile.toBytes(saved));
        Outputs before = saved.outputs(views);
        Outputs after = loaded.outputs(views);
        assertThat(after.summary()).isEqualTo(before.summary());
        assertThat(after.tables().keySet()).isEqualTo(before.tables().keySet());
        before.tables().forEach((name, table) -> assertSame(after.tables().get(name), table));

        if (estimator.method().imputesCells()) {
            DMatrixRMaj cells = views.get(0).values();
            Arrays.setAll(cells.data, cell -> cell % 3 == 0 ? Double.NaN : cells.data[cell]);
            Views incomplete = Views.of(View.wrap("x", views.ids(), views.get(0).featureNames(), cells))
                    .withConfounds(Samples.readConfounds());
            assertSame(
                    loaded.transform(incomplete).toTable(),
                    saved.transform(incomplete).toTable());
            assertSame(
                    loaded.impute(incomplete, "x").sd(),
                    saved.impute(incomplete, "x").sd());
        }

        Views one = views.select(7);
        assertThat(loaded.transform(one).toTable().row("s8"))
                .containsExactly(saved.transform(views).toTable().row("s8"), within(1e-10));
        if (views.size() > 1) {
            Prediction batch = saved.predict(views, "y");
            assertSame(loaded.predict(views, "y").mean(), batch.mean());
            assertSame(loaded.predict(views, "y").sd(), batch.sd());
            assertThat(loaded.impute(one.without("y"), "y").mean().row("s8"))
                    .containsExactly(batch.mean().row("s8"), within(1e-10));
        }
    }

    @ParameterizedTest
    @FieldSource("parallax.cca.io.Samples#KINDS")
    void aFileOfFormatOneStillGivesWhatItGaveWhenItWasWritten(String kind) {
        FittedModel model = ModelFile.load(Samples.file(kind + ".parallax"));
        Views views = Samples.views(model.viewNames());
        assertThat(model.state().part("parameters").text("kind")).isEqualTo(kind);
        assertThat(model.transform(views).toTable().toMatrix().data)
                .containsExactly(numbers(kind + "-scores.csv"), within(1e-8));
        if (views.size() > 1) {
            assertThat(model.predict(views, "x").mean().toMatrix().data)
                    .containsExactly(numbers(kind + "-x.csv"), within(1e-8));
        }
    }

    /** Its factors are under the minimum share, and it has learnt effects of a confound on a Bernoulli view. */
    @Test
    void aFileOfFormatTwoStillGivesWhatItGaveWhenItWasWritten() {
        Path directory = Samples.file("x.csv").getParent().resolveSibling("format-2");
        FittedModel model = ModelFile.load(directory.resolve("ard.parallax"));

        Table predicted = model.predict(Samples.views(model.viewNames()), "b").mean();

        assertThat(predicted.toMatrix().data)
                .containsExactly(ViewReader.read(directory.resolve("ard-b.csv")).values().data, within(1e-8));
        assertThat(ModelFile.fromBytes(ModelFile.toBytes(model))
                        .predict(Samples.views(model.viewNames()), "b")
                        .mean()
                        .toMatrix()
                        .data)
                .containsExactly(predicted.toMatrix().data);
    }

    @Test
    void namesComeBackUnchangedAndFindTheirColumnsInAnyOrder() {
        List<String> names = List.of("<script>", "=1+1", "$matrix", "\"a\"\n\\", "\u00e9\ud83e\uddec");
        Views plain = Samples.views(List.of("x", "y"));
        View x = View.wrap("$number", plain.ids(), names, plain.get(0).values());
        SampleTable site = SampleTable.of(plain.ids())
                .withCategories(
                        "@site",
                        plain.ids().stream().map(id -> names.get(id.length())).toList());
        FittedModel saved = Cca.defaults().fit(Views.of(x, plain.get(1)).withConfounds(site));
        FittedModel loaded = ModelFile.fromBytes(ModelFile.toBytes(saved));
        assertThat(loaded.weights("$number").rowLabels()).isEqualTo(names);

        int[] order = {4, 2, 0, 3, 1};
        View shuffled = View.wrap(
                "$number",
                plain.ids(),
                Arrays.stream(order).mapToObj(names::get).toList(),
                Matrices.columns(x.values(), order));
        assertSame(
                loaded.transform(Views.of(shuffled).withConfounds(site)).toTable(),
                saved.transform(Views.of(x).withConfounds(site)).toTable());
    }

    @Test
    void aFileCutOffAnywhereOrWithAnyBitFlippedIsRefusedOrUnharmed() throws IOException {
        byte[] whole = ModelFile.toBytes(ModelFile.load(Samples.file("ppca.parallax")));
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> ModelFile.fromBytes(cut)).hasMessageContaining("cut off after " + length);
        }
        List<Integer> unharmed = new ArrayList<>();
        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= (byte) (1 << at % 8);
            try {
                assertThat(ModelFile.toBytes(ModelFile.fromBytes(flipped))).isEqualTo(whole);
                unharmed.add(at);
            } catch (BadInputException exception) {
                assertThat(exception).hasMessageContaining("model");
            }
        }
        // Dates and the archive's directory are not read.
        assertThat(unharmed).hasSizeLessThan(whole.length / 4);
    }

    @Test
    void aNewerFileOrAnotherKindOfFileIsNamed() throws IOException {
        Map<String, byte[]> entries = Archive.read(Files.readAllBytes(Samples.file("linear.parallax")));
        entries.put(
                "model.json",
                "{\"parallax_model_format\": 4, \"w\": {\"$matrix\": \"w.new\"}}".getBytes(StandardCharsets.UTF_8));
        Path newer = Files.write(directory.resolve("newer.parallax"), Archive.write(entries));
        assertThatThrownBy(() -> ModelFile.load(newer))
                .hasMessageContainingAll("newer.parallax", "format 4", "newer Parallax");
        assertThatThrownBy(() -> ModelFile.load(Samples.file("x.csv"))).hasMessageContainingAll("x.csv", "not a model");
        assertThatThrownBy(() -> ModelFile.load(directory)).hasMessageContainingAll(ModelFile.NAME, "no such file");
    }

    private static double[] numbers(String file) {
        return ViewReader.read(Samples.file(file)).values().data;
    }

    private static void assertSame(Table actual, Table expected) {
        assertThat(actual.rowLabels()).isEqualTo(expected.rowLabels());
        assertThat(actual.columnLabels()).isEqualTo(expected.columnLabels());
        assertThat(actual.toMatrix().data).containsExactly(expected.toMatrix().data);
    }
}
