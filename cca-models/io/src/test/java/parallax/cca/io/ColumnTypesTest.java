package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.cca.FittedModel;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.linear.Cca;

/** Whether a column of a sample table holds numbers or categories. */
class ColumnTypesTest {
    private static final int ROW_COUNT = 120;
    private static final SampleTableReader READER = SampleTableReader.of(TableFormat.DEFAULT);

    @TempDir
    Path directory;

    private Path writeColumn(String name, IntFunction<String> cell) throws IOException {
        List<String> lines = new ArrayList<>(List.of("id," + name));
        IntStream.range(0, ROW_COUNT).forEach(row -> lines.add("s" + row + "," + cell.apply(row)));
        return Files.write(directory.resolve("confounds.csv"), lines);
    }

    private Path writeCycle(String name, String levels) throws IOException {
        String[] cells = levels.split("/");
        return writeColumn(name, row -> cells[row % cells.length]);
    }

    private static Views createViews(SampleTable confounds) {
        List<String> ids =
                IntStream.range(0, ROW_COUNT).mapToObj(row -> "s" + row).toList();
        return Views.of(IntStream.of(1, 2)
                        .mapToObj(view -> View.of(
                                "v" + view,
                                ids,
                                null,
                                IntStream.range(0, ROW_COUNT)
                                        .mapToObj(row -> new double[] {Math.sin(view * row * row) + row % 3})
                                        .toArray(double[][]::new)))
                        .toList())
                .withConfounds(confounds);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"study | 1/2/3/4", "x | 0.0/1.0/2.0/NA", "x | 11001/11007/11020", "x | -1/0/1", "age_band | 1/2/3"
            })
    void refusesIntegerCodesAsConfoundUntilTyped(String name, String levels) throws IOException {
        Path file = writeCycle(name, levels);
        Views views = createViews(READER.read(file));
        assertThatThrownBy(() -> Cca.defaults().fit(views)).hasMessageContainingAll(name, "`categorical`", "`numeric`");
        assertThat(Cca.defaults()
                        .fit(createViews(READER.numeric(name::equals).read(file)))
                        .scaling("v1")
                        .confounds()
                        .width())
                .isEqualTo(1);
        assertThat(Cca.defaults()
                        .fit(createViews(READER.categorical(name::equals).read(file)))
                        .scaling("v1")
                        .confounds()
                        .width())
                .isEqualTo(levels.replace("/NA", "").split("/").length);
    }

    @Test
    void marksManyCodesAndNumbersWithUnits() throws IOException {
        assertThat(READER.read(writeColumn("x", row -> "" + (1 + row % 40))).ambiguities())
                .hasSize(1);
        assertThat(READER.read(writeColumn("hospital", row -> "" + 13 * (row % 40)))
                        .ambiguities())
                .hasSize(1);
        assertThat(READER.read(writeColumn("mass", row -> (50 + row % 40) + " kg"))
                        .ambiguities())
                .singleElement()
                .asString()
                .contains("\"50 kg\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "group | 0.5/1.25/-3.5 | true | is read as a number",
                "site | 1.5/2/3 | true | is read as a number",
                "site | 1/2/3/. | false | is read as 3 categories",
                "age | 8/9/10/11 | true | ''",
                "sex | 1/2 | true | ''",
                "blood | A/A+/A- | false | ''"
            })
    void infersTypeWithNote(String name, String levels, boolean isNumeric, String expectedNote) throws IOException {
        List<String> notes = new ArrayList<>();
        SampleTable table = READER.read(writeCycle(name, levels), notes::add);
        assertThat(table.isNumeric(name)).isEqualTo(isNumeric);
        assertThat(table.ambiguities()).isEmpty();
        assertThat(notes).hasSize(expectedNote.isEmpty() ? 0 : 1).allMatch(note -> note.contains(expectedNote));
    }

    @ParameterizedTest
    @CsvSource({"male/female/Male", "Z\u00fcrich/Bern/Zurich", "stage I/stage II/stage_I", "1/2/1.0", "lin/sun/lin."})
    void refusesLevelsThatDifferOnlyInSpelling(String levels) throws IOException {
        Path file = writeCycle("site", levels);
        SampleTable table = READER.read(file);
        assertThatThrownBy(() -> Cca.defaults().fit(createViews(table)))
                .hasMessageContainingAll("line 2", "line 4", "`exactLevels`");
        assertThatThrownBy(() -> table.groups(table.ids())).hasMessageContaining("`exactLevels`");
        assertThat(READER.exactLevels("site"::equals).read(file).groups(table.ids()))
                .hasSize(3);
    }

    @Test
    void notesLevelOfSingleSample() throws IOException {
        List<String> notes = new ArrayList<>();
        READER.read(writeColumn("sex", row -> row == 5 ? "mael" : row % 2 == 0 ? "female" : "male"), notes::add);
        assertThat(notes).singleElement().asString().contains("line 7", "\"mael\"");
    }

    @Test
    void mergesComposedAndDecomposedAccents() throws IOException {
        SampleTable table = READER.read(writeCycle("city", "Z\u00fcrich/Bern/Zu\u0308rich"));
        assertThat(table.groups(table.ids())).hasSize(2);
    }

    @Test
    void matchesCodesOfNewRowsInAnotherNotation() throws IOException {
        Views training = createViews(READER.read(writeCycle("site", "01/02/03")));
        FittedModel model = Cca.defaults().fit(training);
        Views newRows = createViews(READER.read(writeCycle("site", "1.0/2.0/3.0")));
        assertThat(model.warningsFor(newRows, newRows.names())).isEmpty();
        assertThat(model.score(newRows)).isEqualTo(model.score(training));
    }
}
