package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.numerics.internal.io.AtomicFile;
import parallax.tables.internal.csv.CellScanner;

/** In the tables here, ~ is a line end and ^ a tab. */
class TablesTest {
    private static final double NA = Double.NaN;

    @TempDir
    Path directory;

    private Path file(String text) throws IOException {
        return Files.writeString(
                directory.resolve("my.view.csv"), text.replace('~', '\n').replace('^', '\t'));
    }

    private View read(String text) throws IOException {
        return ViewReader.read(file(text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,a,b~s1,1.5,NA~s2,-2e3,4~",
                "\uFEFF\"\",\"a\",\"b\"\r~\"s1\",1.5,\r~\"s2\",\"-2E+03\",4.",
                "~mouse, a, b\r s1 , 1.5, nan\r,,\rs2,-2000,+4\r\r",
                "id;a;b~s1;1,5;#N/A~s2;-2000;4,0~",
                "sep=;~id;a;b~s1;1,5;~s2;-2.000,0;4~",
                "id,a,b~s1,\"1,5\",null~s2,\u22122000,4~",
                "id,a,b~s1,1.5,<NA>~s2,\"-2,000.0\",4~",
                "id,a,b~s1,\"1,5\",NA~s2,-2000,4~",
                "\"id\",\"a\",\"b\"~\"s1\",\"1.5\",\"\"~\"s2\",\"-2e3\",\"4\"~",
                "id;a;b~s1;\"1,50000000000000000\";~s2; \"-2000\" ;\"4\"",
                "id^a^b~s1^1.5^~s2^-2000^4~",
                "id|a|b~s1|1.5|?~s2|-2000|4~",
                "\"a\"^\"b\"~\"s1\"^1.5^NA~\"s2\"^-2000^4~",
                "\"a\" \"b\"~\"s1\" 1,5 NA~\"s2\" -2000 4~",
                "  id     a   b ~  s1   1.5   . ~  s2 -2000^4 ~",
                "Study 1~id,a,b~s1,1.5,NA~s2,-2e3,4~",
                "Study 1,,~Exported,2024,~,,~id,a,b~s1,1.5,NA~,,~s2,-2e3,4~,,~",
                "Mice, fed, fasted~~id,a,b~s1,1.5,NA~s2,-2e3,4~",
                "Lipids of 40 mice in 2007~id a b~s1 1.5 NA~s2 -2e3 4~",
                "# made by a script~# id a b~s1 1.5 NA~s2 -2e3 4~",
                "id,a,b,,~s1,1.5,NA,,~s2,-2e3,4,,~",
                "id,a,b~s1,1.5,NA,~s2,-2e3,4,~",
                ",,,~,id,a,b~,s1,1.5,NA~,s2,-2e3,4~",
                "id,a,,b~s1,1.5,,NA~s2,-2e3,,4~",
                "\"\",\"id\",\"a\",\"b\"~\"1\",\"s1\",1.5,NA~\"2\",\"s2\",-2000,4~",
                "a,b,id~1.5,NA,s1~-2000,4,s2~",
                "Value,feature,sample~1.5,a,s1~-2000,a,s2~4,b,s2~",
                "\"sample\"^\"feature\"^\"view\"^\"value\"~\"1\"^s1^a^my.view^1.5~\"2\"^s1^b^my.view^NA~\"3\"^s2^b^my.view^4~\"4\"^s2^a^my.view^-2000~"
            })
    void theWaysOfSavingATableGiveTheSameView(String text) throws IOException {
        View view = read(text);
        assertThat(view.name()).isEqualTo("my.view");
        assertThat(view.ids()).containsExactly("s1", "s2");
        assertThat(view.featureNames()).containsExactly("a", "b");
        assertThat(view.values().data).containsExactly(1.5, NA, -2000, 4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1.5 nan~-2e3 4~ | 1 2 | f1 f2",
                "s1,1.5,NA~s2,-2000,4 | s1 s2 | f1 f2",
                "a,b~1.5,~-2000,4 | 1 2 | a b",
                "# a b~1.5 nan~-2e3 4 | 1 2 | a b",
                ",0,1~0,1.5,~1,-2000.0,4.0 | 0 1 | 0 1",
                "0,1~1.5,~-2000.0,4.0 | 1 2 | 0 1",
                "id,400,410~7,1.5,NA~9,-2000,4 | 7 9 | 400 410",
                "400 410~x 1.5 NA~y -2000 4 | x y | 400 410"
            })
    void aHeaderOrIdsMayBeAbsentOrNumbers(String text, String ids, String features) throws IOException {
        View view = read(text);
        assertThat(String.join(" ", view.ids())).isEqualTo(ids);
        assertThat(String.join(" ", view.featureNames())).isEqualTo(features);
        assertThat(view.values().data).containsExactly(1.5, NA, -2000, 4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "id,a,b~s1,1,2~s2,1 | line 3 has 2 cells, but the header has 3, so column 3",
                "id,a,b~s1,1~s2,1,2~s3,1,2 | line 2 has 2 cells",
                "id a b~s1 1 2~s2 1 ~s3 1 2 | line 3 has 2 cells",
                "id,a~s1,1,2 | line 2 has 3 cells, but the header has 2",
                "1.5,2,3~1.5,2~2.5,2,3 | line 2 has 2 cells",
                "1.5,2~1.5,2,3,4,5~2.5,2,3,4,5 | line 1 has 2 cells",
                "id,a,a~s1,1,2 | line 1, column 3 repeats the name \"a\" of column 2",
                "id,a,,b~s1,1,2,3 | line 2, column 3 holds \"2\", but the column has no name",
                "id,a~s1,1~s1,2 | line 3, column 1 repeats the id \"s1\" of line 2",
                "id,a~s1,1~,2 | line 3, column 1 is empty",
                "id,a~s1,1~s2,2~Total,3 | line 4, column 1 holds \"Total\", so the line may sum up",
                "id,a,b~s1,oops,2~s2,1,2 | line 2, column 2 (\"a\") holds \"oops\"",
                "id,a~s1,oops~s2,1 | line 2, column 2 (\"a\") holds \"oops\"",
                "id,a,b~unit,mg,kg~s2,1,2 | line 2, column 2 (\"a\") holds \"mg\"",
                "id,a,b~s1,1,2~id,a,b~s2,1,2 | line 3, column 2",
                "id,\"a~b\"~s1,1~s2,x | line 4, column 2",
                "id,a~s1,\"1,234\" | line 2, column 2 (\"a\") holds \"1,234\", whose mark may",
                "id;a~s1;1.234 | whose mark may",
                "id;a~s1;1,5~s2;1.234 | line 3, column 2",
                "id;a~s1;1,5~s2;2.5 | the decimal mark of this file is a comma",
                "x~1,5~2,5~2,7 | decimal comma",
                "mouse,a~101,1.5~102,2.5 | may be ids or a feature",
                "nm,400,410,420~ash,1.5,0.5,2.5~oak,2.5,1.5,3.1 | may be a header",
                "a,b~1.5,2~,~2.5,3 | line 3 has only empty cells",
                "id,a~s1,1~\"s2,2~s3,3 | line 3, column 1 opens a quote",
                "sample,feature,value~s1,a,1~s1,a,NA | line 3, column 1 (\"sample\") repeats the sample \"s1\"",
                "sample,feature,view,value~s1,a,x,1 | there is no view \"my.view\"",
                "id,a~s1,1f | holds \"1f\"",
                "id,a~s1,-0x1p3 | holds \"-0x1p3\"",
                "id,a~s1,1e999 | holds \"1e999\"",
                "id,a~s1,1e~ | holds \"1e\"",
                "id,a~s1,-Inf | holds \"-Inf\"",
                "id,a~s1,-~ | holds \"-\"",
                "id,a~ | no rows",
                "id:a~s1:1 | no",
                "~ | empty"
            })
    void rejectsAnInvalidOrAmbiguousTableWithItsLocation(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("my.view.csv: ", message);
    }

    @Test
    void explicitFormatResolvesAmbiguities() throws IOException {
        TableFormat plain = TableFormat.DEFAULT;
        Path numbered = file("mouse,a~101,1.5~102,2.5");
        assertThat(ViewReader.read("v", numbered, plain.withIds(true)).ids()).containsExactly("101", "102");
        assertThat(ViewReader.read("v", numbered, plain.withIds(false)).featureNames())
                .containsExactly("mouse", "a");
        Path spectra = file("nm,400,410,420~ash,1.5,0.5,2.5~oak,2.5,1.5,3.1");
        assertThat(ViewReader.read("v", spectra, plain.withHeader(false)).samples())
                .isEqualTo(3);
        View transposed = ViewReader.read("v", spectra, plain.withHeader(true).withFeaturesInRows());
        assertThat(transposed.ids()).containsExactly("400", "410", "420");
        assertThat(transposed.values().data).containsExactly(1.5, 2.5, 0.5, 1.5, 2.5, 3.1);
        Path marks = file("id^a~s1^1,234");
        assertThat(ViewReader.read("v", marks, plain.withDecimalMark(',')).get(0, 0))
                .isEqualTo(1.234);
        assertThat(ViewReader.read("v", marks, plain.withDecimalMark('.')).get(0, 0))
                .isEqualTo(1234);
    }

    @Test
    void bytesThatAreNotTheTextExpectedAreNamed() throws IOException {
        Path file =
                Files.writeString(directory.resolve("a.csv"), "id,a\ns1,1\ns\u00e9,1\n", StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> ViewReader.read(file))
                .hasMessageContainingAll("line 3, column 1", "not UTF-8", "`encoding`");
        assertThat(ViewReader.read("a", file, TableFormat.DEFAULT.withEncoding(StandardCharsets.ISO_8859_1))
                        .ids())
                .contains("s\u00e9");
        Files.writeString(file, "id\ta\r\ns1\t1\r\n", StandardCharsets.UTF_16);
        assertThatThrownBy(() -> ViewReader.read(file)).hasMessageContaining("UTF-16");
        assertThat(ViewReader.read("a", file, TableFormat.DEFAULT.withEncoding(StandardCharsets.UTF_16))
                        .ids())
                .containsExactly("s1");
        Files.writeString(file, "PK\3\4[Content_Types].xml");
        assertThatThrownBy(() -> ViewReader.read(file)).hasMessageContaining("workbook");
    }

    @Test
    void aLongGzippedFileReadsAsThePlainOneAndIsRefusedWhenCutOff() throws IOException {
        double[] values = new Random(2)
                .doubles(3 * 20_000)
                .map(x -> Math.rint(1e7 * x - 5e6) / 1e4)
                .toArray();
        List<String> ids = IntStream.range(0, 20_000).mapToObj(i -> "s" + i).toList();
        Path plain = directory.resolve("long.csv");
        TableWriter.write(Table.of("id", ids, List.of("a", "b", "c"), DMatrixRMaj.wrap(ids.size(), 3, values)), plain);
        Path zipped = directory.resolve("long.csv.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write(Files.readString(plain).replace("\n", "\r\n").getBytes(StandardCharsets.UTF_8));
        }
        for (Path file : List.of(plain, zipped)) {
            View view = ViewReader.read(file);
            assertThat(view.name()).isEqualTo("long");
            assertThat(view.ids()).isEqualTo(ids);
            assertThat(view.values().data).isEqualTo(values);
        }
        try (RowCursor rows = RowCursor.open(plain, TableFormat.DEFAULT)) {
            assertThat(rows.estimatedRows()).isCloseTo(20_000L, withinPercentage(2));
            double[] row = new double[rows.columns()];
            assertThat(rows.next(row, 0)).isTrue();
            assertThat(rows.next(row, 0)).isTrue();
            assertThat(rows.id() + " " + rows.line() + " " + row[0]).isEqualTo("s1 3 " + values[3]);
        }
        Files.write(zipped, Arrays.copyOf(Files.readAllBytes(zipped), 100_000));
        assertThatThrownBy(() -> ViewReader.read(zipped)).hasMessageContaining("cut off");
    }

    @Property(tries = 20, seed = "1")
    void everyNumberIsReadAsJavaReadsIt(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<String> cells = IntStream.range(0, 300)
                .mapToObj(i -> String.format(
                        Locale.ROOT,
                        "%." + random.nextInt(20) + "efg".charAt(i % 3),
                        random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30)))
                .toList();
        CellScanner scanner = new CellScanner(
                String.join(",", cells) + "\n", Reader.nullReader(), ',', StandardCharsets.UTF_8, problem -> {});
        double[] read = new double[cells.size()];
        assertThat(scanner.nextLine()).isTrue();
        assertThat(scanner.numbers(read, 0, read.length, '.')).isEqualTo(read.length);
        assertThat(read)
                .isEqualTo(cells.stream().mapToDouble(Double::parseDouble).toArray());
    }

    @Test
    void namesStayTextInASpreadsheetAndComeBackUnchanged() throws IOException {
        double[] values = new Random(1).doubles(6).map(x -> Math.pow(x, 90)).toArray();
        values[1] = NA;
        List<String> ids = List.of("=1+1", "a,\"b\"", "'=2");
        List<String> features = List.of("@x", "<script>");
        Path file = directory.resolve("out.csv");
        TableWriter.write(Table.of("id", ids, features, DMatrixRMaj.wrap(3, 2, values)), file);
        assertThat(Files.readString(file)).startsWith("id,'@x,<script>\n'=1+1,");
        View read = ViewReader.read(file);
        assertThat(read.values().data).containsExactly(values);
        assertThat(read.ids()).isEqualTo(ids);
        assertThat(read.featureNames()).isEqualTo(features);
    }

    @Test
    void aFailedWriteLeavesTheEarlierFileWhole() throws IOException {
        Path file = file("earlier");
        assertThatThrownBy(() -> AtomicFile.write(file, partial -> {
                    Files.writeString(partial, "half");
                    throw new IOException("No space left on device");
                }))
                .hasMessageContaining("No space");
        assertThat(file).hasContent("earlier");
        assertThat(directory.toFile().list()).hasSize(1);
    }

    @Test
    void aSampleTableHasNumbersAndCategories() throws IOException {
        SampleTableReader reader = SampleTableReader.of(TableFormat.DEFAULT);
        SampleTable table = reader.read(file("Cohort~id;age;site;drug~s1;61,5;01;None~s2;NA;02;Stage 1 a~s3;70;02;NA"));
        assertThat(table.numbers("age")).containsExactly(61.5, NA, 70);
        assertThat(table.categories("site")).containsExactly("01", "02", "02");
        assertThat(table.categories("drug")).containsExactly("None", "Stage 1 a", "");
        assertThat(reader.read(file("\"sex\"~\"s1\" \"m\"~\"s2\" \"f\"")).categories("sex"))
                .containsExactly("m", "f");
        Path slip = file("id,age~s1,61~s2,7O~s3,55");
        assertThatThrownBy(() -> reader.read(slip))
                .hasMessageContainingAll("line 3, column 2 (\"age\") holds \"7O\"", "`categorical`");
        assertThat(reader.lenient().read(slip).isNumeric("age")).isFalse();
    }

    @Test
    void realFilesReadAsTheyWereSaved() {
        Path data = Path.of(System.getProperty("parallax.shared", "")).resolve("data");
        assumeTrue(Files.isDirectory(data.resolve("as-saved")), "The shared data are absent.");
        TableFormat transposed = TableFormat.DEFAULT.withFeaturesInRows();
        View mutations = ViewReader.read("m", data.resolve("as-saved/cll_mutations.csv"), transposed);
        View clean = ViewReader.read(data.resolve("cll/mutations.csv"));
        assertThat(mutations.ids()).isEqualTo(clean.ids());
        assertThat(mutations.featureNames()).isEqualTo(clean.featureNames());
        assertThat(mutations.values().data).hasSize(200 * 69).isEqualTo(clean.values().data);
        View farms = ViewReader.read(data.resolve("as-saved/agriculture.tsv"));
        assertThat(farms + " " + farms.featureNames() + farms.ids().get(0) + farms.get(0, 0))
                .isEqualTo("agriculture (47 x 3) [gini, farm, rent]Argentina86.3");
        View cytokines = ViewReader.read("c", data.resolve("as-saved/exh1n1_cytokine.txt"), transposed);
        assertThat(cytokines + " " + cytokines.ids().get(1) + " " + cytokines.get(1, 0))
                .isEqualTo("c (10 x 9) CT23 15.54545455");
        View numpy = ViewReader.read(data.resolve("as-saved/500_0.txt"));
        assertThat(numpy + " " + numpy.get(0, 1)).isEqualTo("500_0 (100 x 500) -0.605");
        assertThat(Arrays.stream(numpy.values().data).filter(Double::isNaN).count())
                .isEqualTo(12_969);
    }
}
