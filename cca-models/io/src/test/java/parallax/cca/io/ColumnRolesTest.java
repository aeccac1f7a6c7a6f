package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;

/** Which column holds the ids. A table is given as its header and the generator of each column; see {@link #createCell}. */
class ColumnRolesTest {
    private static final int ROW_COUNT = 24;

    @TempDir
    Path directory;

    private static String createCell(String generator, int row) {
        return switch (generator) {
            case "index0" -> "" + row;
            case "index1" -> "" + (row + 1);
            case "serial" -> "" + (1_000_001 + 37 * (7 * row % ROW_COUNT));
            case "float" -> createCell("serial", row) + ".0";
            case "integer" -> "" + (5 + 9 * (7 * row % ROW_COUNT));
            case "count" -> "" + (row * row % 7);
            case "dotted" -> (row / 2 + 1) + "." + (row % 2 + 1);
            case "fraction" -> "" + Math.sin(row + 1);
            case "text" -> "s" + row;
            case "text2" -> "GSM" + row;
            case "category" -> row % 2 == 0 ? "ctl" : "trt";
            default -> throw new IllegalArgumentException(generator);
        };
    }

    private static List<String> createColumn(String generator) {
        return IntStream.range(0, ROW_COUNT)
                .mapToObj(row -> createCell(generator, row))
                .toList();
    }

    private Path writeTable(String header, String generators) throws IOException {
        List<String> lines = new ArrayList<>(List.of(header));
        IntStream.range(0, ROW_COUNT)
                .forEach(row -> lines.add(Arrays.stream(generators.split(" "))
                        .map(generator -> createCell(generator, row))
                        .collect(Collectors.joining(","))));
        return Files.write(directory.resolve("table.csv"), lines);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ",eid,a | index0 serial fraction | serial | a",
                ",a,scanID | index1 fraction integer | integer | a",
                ",eid,a | index0 float fraction | float | a",
                ",mouse,a | index0 text fraction | text | a",
                ",Unnamed: 0,eid,a | index0 index0 serial fraction | serial | a",
                ",X,id,a | index1 index1 text fraction | text | a",
                "index,SEQN,a | index0 serial fraction | serial | a",
                ",Sample,a | text text fraction | text | a",
                ",a,b | index0 count fraction | index0 | a b",
                ",age,b | index0 integer fraction | index0 | age b",
                ",a,b,c | serial integer integer count | serial | a b c",
                "id,BID,lipid | text integer integer | text | BID lipid",
                "sample,a | serial fraction | serial | a",
                "sample,a | fraction fraction | index1 | sample a",
                "index,a | fraction fraction | index1 | index a",
                "a,subject | fraction fraction | index1 | a subject"
            })
    void findsIdsAndFeaturesInMemoryAndStreamed(String header, String generators, String ids, String features)
            throws IOException {
        Path file = writeTable(header, generators);
        View view = ViewReader.read(file);
        assertThat(view.ids()).isEqualTo(createColumn(ids));
        assertThat(view.featureNames()).containsExactly(features.split(" "));
        try (RowCursor cursor = RowCursor.open(file, TableFormat.DEFAULT)) {
            assertThat(cursor.next(new double[cursor.columns()], 0)).isTrue();
            assertThat(cursor.id()).isEqualTo(view.ids().get(0));
            assertThat(cursor.names()).isEqualTo(view.featureNames());
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ",mouse,a | index0 serial fraction | column 2 (\"mouse\") | `idColumn`",
                ",mouse,a | index0 integer count | column 2 (\"mouse\") | `ids`",
                ",a,mouse | integer fraction serial | column 3 (\"mouse\") | `idColumn`",
                "a,b,mouse | fraction fraction integer | column 3 (\"mouse\") | `no-ids`",
                "sample,eid,a | text serial fraction | column 2 (\"eid\") | `dropColumns`",
                "id,family_id,a | text count fraction | column 2 (\"family_id\") | `featureColumns`",
                "sample,a | dotted fraction | column 1 (\"sample\") | `ids`",
                "id,a | fraction fraction | column 1 (\"id\") | `featureColumns`",
                "arm,a | category fraction | column 1 (\"arm\") | `dropColumns`"
            })
    void refusesAmbiguousColumnInMemoryAndStreamed(String header, String generators, String column, String option)
            throws IOException {
        Path file = writeTable(header, generators);
        assertThatThrownBy(() -> ViewReader.read(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(column, option);
        assertThatThrownBy(() -> ViewFiles.of(List.of(ViewFiles.Source.of(file))))
                .hasMessageContainingAll(column, option);
    }

    @Test
    void formatResolvesAmbiguousColumns() throws IOException {
        Path file = writeTable(",mouse,arm,scan_id,a", "index0 serial category integer fraction");
        TableFormat format = TableFormat.DEFAULT.withDropColumns(List.of("arm")).withFeatureColumns(List.of("scan_id"));
        View byName = ViewReader.read("v", file, format.withIdColumn("mouse"));
        assertThat(byName.ids()).isEqualTo(createColumn("serial"));
        assertThat(byName.featureNames()).containsExactly("scan_id", "a");
        View byIndex = ViewReader.read("v", file, format.withIds(true));
        assertThat(byIndex.ids()).isEqualTo(createColumn("index0"));
        assertThat(byIndex.featureNames()).containsExactly("mouse", "scan_id", "a");
        assertThatThrownBy(() -> ViewReader.read("v", file, format.withIdColumn("rat")))
                .hasMessageContainingAll("no column \"rat\"", "\"mouse\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sex,age,id | category count text | text | sex age",
                ",Sample,sex | index1 text category | text | sex",
                ",Sample,sex | index1 category category | index1 | Sample sex",
                ",Sample,sex | text text2 category | text | Sample sex",
                ",mouse,sex | index0 text category | text | sex",
                "mouse,sex | serial category | serial | sex",
                "age,sex | integer category | index1 | age sex",
                "arm,dose,y | category count fraction | index1 | arm dose y"
            })
    void findsIdsOfSampleTable(String header, String generators, String ids, String columns) throws IOException {
        SampleTable table = SampleTableReader.of(TableFormat.DEFAULT).read(writeTable(header, generators));
        assertThat(table.ids()).isEqualTo(createColumn(ids));
        assertThat(table.columns()).containsExactly(columns.split(" "));
    }

    @Test
    void readsSampleTableWithoutIds() throws IOException {
        Path file = writeTable("arm,y", "category fraction");
        for (TableFormat format : List.of(TableFormat.DEFAULT, TableFormat.DEFAULT.withIds(false))) {
            SampleTable table = SampleTableReader.of(format).read(file);
            assertThat(table.categories("arm")).isEqualTo(createColumn("category"));
            assertThat(table.numbers("y")[2]).isEqualTo(Math.sin(3));
            assertThatThrownBy(() -> table.forSamples(createColumn("index1"))).hasMessageContaining("has no ids");
        }
    }

    @Test
    void pairsSampleTableWithViewsWithoutIdsByPositionOnly() throws IOException {
        List<String> rowNumbers = View.of("v", new double[ROW_COUNT][1]).ids();
        SampleTableReader reader = SampleTableReader.of(TableFormat.DEFAULT);
        for (String index : List.of("index0", "index1")) {
            assertThat(reader.read(writeTable(",arm", index + " category"))
                            .forSamples(rowNumbers)
                            .categories("arm"))
                    .isEqualTo(createColumn("category"));
        }
        SampleTable withIds = reader.read(writeTable("id,arm", "integer category"));
        assertThatThrownBy(() -> withIds.forSamples(rowNumbers)).hasMessageContaining("The views have no ids");
    }

    @Test
    void refusesSampleTableWithoutHeader() throws IOException {
        Path file = writeTable("s99,ctl", "text category");
        assertThatThrownBy(() -> SampleTableReader.of(TableFormat.DEFAULT).read(file))
                .hasMessageContaining("`no-header`");
        assertThat(SampleTableReader.of(TableFormat.DEFAULT.withHeader(false))
                        .read(file)
                        .ids())
                .startsWith("s99", "s0");
    }

    @Test
    void refusesJoinOfZeroBasedWithOneBasedRowNumbers() throws IOException {
        View pandas = ViewReader.read("pandas", writeTable(",a", "index0 fraction"));
        View r = ViewReader.read("r", writeTable(",a", "index1 fraction"));
        assertThatThrownBy(() -> Views.of(pandas, r)).hasMessageContaining("off by one");
    }

    @Test
    void joinsRowIndexOnlyWithItsOwnSubset() throws IOException {
        Path file = writeTable(",a", "index0 fraction");
        View whole = ViewReader.read("whole", file);
        View declared = ViewReader.read("declared", file, TableFormat.DEFAULT.withIds(true));
        View serial = ViewReader.read("serial", writeTable("id,a", "integer fraction"));
        View filtered = ViewReader.read("filtered", Files.writeString(file, ",a\n7,0.5\n3,1.5\n"));
        View renumbered = ViewReader.read("renumbered", Files.writeString(file, ",a\n0,0.5\n1,1.5\n"));
        assertThat(Views.of(whole, filtered).get("filtered").get(3, 0)).isEqualTo(1.5);
        assertThatThrownBy(() -> Views.of(whole, renumbered)).hasMessageContainingAll("row numbers", "`ids`");
        assertThatThrownBy(() -> Views.of(serial, whole)).hasMessageContainingAll("row numbers", "`ids`");
        assertThat(Views.of(declared, serial).get("serial").isAbsent(5)).isFalse();
    }

    @Test
    void columnOrderDoesNotChangeTheIds() throws IOException {
        Random random = new Random(1);
        List<String> columns = new ArrayList<>(List.of("eid serial", "a fraction", "b count", "age integer"));
        for (int trial = 0; trial < 20; trial++) {
            Collections.shuffle(columns, random);
            boolean hasIndex = random.nextBoolean();
            Path file = writeTable(
                    (hasIndex ? "," : "")
                            + columns.stream()
                                    .map(column -> column.split(" ")[0])
                                    .collect(Collectors.joining(",")),
                    (hasIndex ? "index0 " : "")
                            + columns.stream()
                                    .map(column -> column.split(" ")[1])
                                    .collect(Collectors.joining(" ")));
            assertThat(ViewReader.read(file).ids()).isEqualTo(createColumn("serial"));
            assertThat(ViewReader.read(file).featureNames()).containsExactlyInAnyOrder("a", "b", "age");
            assertThat(SampleTableReader.of(TableFormat.DEFAULT).read(file).ids())
                    .isEqualTo(createColumn("serial"));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "% iris~@RELATION iris~@DATA~1.5,2~ | ARFF",
                "# Created by Octave 9~# name: a~# type: sparse matrix~1 1 5~ | Octave",
                "1 1:0.5 3:2 4:1~ | LIBSVM",
                "[[1.5,2],~[2.5,3]]~ | JSON",
                "RDX3~X~ | R data"
            })
    void refusesOtherFormatsByNamePlainAndGzipped(String text, String format) throws IOException {
        byte[] bytes = text.replace('~', '\n').getBytes(StandardCharsets.ISO_8859_1);
        Path zipped = directory.resolve("data.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write(bytes);
        }
        for (Path file : List.of(Files.write(directory.resolve("data"), bytes), zipped)) {
            assertThatThrownBy(() -> ViewReader.read(file)).hasMessageContainingAll(format, "not a text table");
        }
    }

    @Test
    void refusesCoordinateListWithoutBanner() throws IOException {
        Path file = Files.write(
                directory.resolve("triplets.txt"),
                IntStream.range(0, 40)
                        .mapToObj(i -> (1 + i % 8) + " " + (1 + i / 8) + " " + (1 + i * i % 5))
                        .toList());
        assertThatThrownBy(() -> ViewReader.read(file)).hasMessageContainingAll("sparse matrix", "`no-ids`");
        assertThat(ViewReader.read("v", file, TableFormat.DEFAULT.withIds(false)))
                .hasToString("v (40 x 3)");
    }
}
