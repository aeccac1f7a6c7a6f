package parallax.data;

import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.tables.TableOptions;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class DataTest {
    private static final String TRIAL = """
            group,dose,y,remark
            trt,1.5,4.2,1
            ctl,0.5,NA,2
            trt,2.5,5.1,see notes
            none,3.5,3.9,4
            """;

    @TempDir
    Path directory;

    @Test
    void namesTheModuleThatReadsAWorkbook() {
        assumeTrue(DataTest.class.getResource("/parallax/formats/internal/Formats.class") == null);
        assertThatThrownBy(() -> read("trial.xlsx", "PK\3\4"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("a workbook", "io.parallax:parallax-formats");
    }

    @ParameterizedTest
    @ValueSource(strings = {"group", "subject", "name", "id"})
    void readsACategoryInTheFirstColumn(String name) throws IOException {
        Data data = read("trial.csv", TRIAL.replace("group", name));

        assertThat(data.names()).containsExactly(name, "dose", "y", "remark");
        assertThat(data.row()).isEqualTo(Dim.of("row", 4));
        assertThat(data.levels(name)).isEqualTo(Dim.of(name, List.of("ctl", "none", "trt")));
        assertThat(toArray(data.index(name))).containsExactly(2, 0, 2, 1);
        assertThat(toArray(data.get("y"))).containsExactly(4.2, NaN, 5.1, 3.9);
        assertThat(data.notes()).isEmpty();
    }

    @Test
    void readsOtherDialectsAndLabelsRowsById() throws IOException {
        assertThat(toArray(read("r.csv", "\"\",\"x\"\n\"a\",1.5\n\"b\",2\n").get("x")))
                .containsExactly(1.5, 2);
        assertThat(toArray(read("excel.csv", "Title\n\ng;x\r\na;1,5\r\nb;2\r\n").get("x")))
                .containsExactly(1.5, 2);
        assertThat(toArray(read("one.csv", "x\n1.5\n2\n").get("x"))).containsExactly(1.5, 2);
        assertRefused(() -> read("comma.csv", "x\n1,5\n2,5\n"), "line 2", "decimal comma");

        Path file = Files.writeString(directory.resolve("ids.csv"), "x,who\n1.5,ann\n2,bob\n");
        assertThat(Data.read(file, TableOptions.DEFAULT.withIdColumn("who"))
                        .get("x")
                        .shape())
                .isEqualTo(Shape.of(Dim.of("row", List.of("ann", "bob"))));
    }

    @Test
    void ordersLevelsNumericallyOrAsDeclared() throws IOException {
        Data data = read("codes.csv", "ward,grade\n10,high\n2,low\n1,\n");

        assertThat(data.levels("ward")).isEqualTo(Dim.of("ward", List.of("1", "2", "10")));
        assertThat(toArray(data.response("ward"))).containsExactly(10, 2, 1);
        assertThat(toArray(data.categorical("ward").response("ward"))).containsExactly(2, 1, 0);
        assertThat(toArray(data.withLevels("grade", "low", "mid", "high").response("grade")))
                .containsExactly(2, 0, NaN);
        assertRefused(() -> data.withLevels("grade", "low").response("grade"), "line 2, column 2", "\"high\"");
        assertRefused(() -> data.index("grade"), "line 4, column 2 (\"grade\") is missing");
    }

    @Test
    void codesNewRowsAsTheTrainingRows() throws IOException {
        Data training = read("trial.csv", TRIAL);
        Data fresh = read("new.csv", "dose,group\n5,none\n2,none\n").codedAs(training);
        double sd = Math.sqrt(5.0 / 3);

        Design design = fresh.design("dose", "group");
        assertThat(design.term())
                .isEqualTo(training.design("dose", "group").term())
                .isEqualTo(Dim.of("term", List.of("dose", "group=none", "group=trt")));
        assertThat(toArray(design.matrix())).containsExactly(5, 1, 0, 2, 1, 0);
        assertThat(toArray(design.centered().matrix())).containsExactly(3, 1, 0, 0, 1, 0);
        assertThat(toArray(design.centered().standardized().matrix()))
                .containsExactly(new double[] {3 / sd, 1, 0, 0, 1, 0}, within(1e-12));
        assertThat(toArray(fresh.response("y"))).containsExactly(NaN, NaN);
        assertRefused(() -> fresh.get("y"), "new.csv", "no column \"y\"");
    }

    @Test
    void refusesAnUnseenLevelUnlessAllowed() throws IOException {
        Data training = read("codes.csv", "site,x\n1,0.5\n2,0.1\n");
        Data fresh = read("new.csv", "site,x\n2.0,1\n7,1\n").codedAs(training);

        assertRefused(() -> fresh.design("site"), "new.csv: line 3, column 1 (\"site\") holds \"7\"", "allowNewLevels");
        assertThat(fresh.allowNewLevels("site").levels("site")).isEqualTo(Dim.of("site", List.of("1", "2", "7")));
        assertThat(toArray(fresh.allowNewLevels("site").index("site"))).containsExactly(1, 2);
    }

    @Test
    void namesTheLineAndColumnOfAFault() throws IOException {
        Data data = read("trial.csv", TRIAL);

        assertRefused(() -> data.design("dose", "y"), "trial.csv: line 3, column 3 (\"y\") is missing");
        assertRefused(() -> data.design("remark"), "line 4, column 4", "see notes");
        assertRefused(() -> data.get("group"), "line 2, column 1", "levels and index");
        assertRefused(() -> read("total.csv", TRIAL + "Total,8,13.2,\n"), "line 6, column 1", "`totalsAsSamples`");
        assertRefused(() -> data.get("Dose"), "no column \"Dose\" among \"dose\"");
    }

    @Test
    void refusesAnAmbiguousColumnUntilItIsDeclared() throws IOException {
        Data data = read("doubt.csv", "arm,gene\n1,Aa\n2,aa\n3,Aa\n1,aa\n");

        assertRefused(() -> data.design("arm"), "`categorical`", "`numeric`");
        assertThat(data.numeric("arm").design("arm").term().size()).isEqualTo(1);
        assertThat(data.categorical("arm").design("arm").term().size()).isEqualTo(2);
        assertRefused(() -> data.levels("gene"), "`exactLevels`");
        assertThat(data.exactLevels("gene").levels("gene").size()).isEqualTo(2);
    }

    @Test
    void readsStanJson() throws IOException {
        Data data = read("data.json", """
                {"N": 2, "a": -1.5e0, "X": [[1, 2, 3], [4, 5, 6]], "g": [3, 1], "empty": [],
                 "special": ["NaN", NaN, "Inf", "+inf", Infinity, "-Infinity", -Infinity, null],
                 "t": [{"1": 0.5, "2": [1, 2]}, {"1": 1.5, "2": [3, 4]}]}
                """);
        Dim row = Dim.of("obs", data.size("N"));
        Dim three = Dim.of("three", 3);
        double infinity = Double.POSITIVE_INFINITY;

        assertThat(data.get("a").value().get()).isEqualTo(-1.5);
        assertThat(data.get("X", row, three).value().get(1, 0)).isEqualTo(4);
        assertThat(toArray(data.index("g", three, row))).containsExactly(2, 0);
        assertThat(data.levels("g")).isEqualTo(Dim.of("g", List.of("1", "3")));
        assertThat(data.get("empty", Dim.of("none", 0), three).shape().size()).isZero();
        assertThat(toArray(data.get("special")))
                .containsExactly(NaN, NaN, infinity, infinity, infinity, -infinity, -infinity, NaN);
        assertThat(toArray(data.get("t.2", row, row.twin()))).containsExactly(1, 2, 3, 4);

        assertRefused(() -> data.get("X", three, row), "\"X\" has the sizes [2, 3]");
        assertRefused(() -> data.index("X", three, row, three), "\"X\" at [2, 1] holds \"4\"", "from 1 to 3");
        assertRefused(() -> data.size("a"), "not a size");
        assertRefused(data::row, "ambiguous");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"x": [[1, 2], [3]]}     | 1 elements after one of 2
            {"x": [1, [2]]}          | mixes arrays and numbers
            {"x": [1, []]}           | not rectangular
            {"x": ["a"]}             | holds the string "a"
            {"x": 1, "x": 2}         | Duplicate field
            {"x": [1, 2              | not valid JSON
            {"x": 1} {"y": 2}        | follows the end
            [{"x": 1}]               | does not start with a JSON object
            """)
    void refusesMalformedJson(String text, String expected) {
        assertRefused(() -> read("bad.json", text), "bad.json: ", expected);
    }

    private Data read(String name, String text) throws IOException {
        return Data.read(Files.writeString(directory.resolve(name), text));
    }

    private static double[] toArray(Expr known) {
        return known.value().toArray();
    }

    private static void assertRefused(ThrowingCallable call, String... expected) {
        assertThatThrownBy(call).isInstanceOf(BadInputException.class).hasMessageContainingAll(expected);
    }
}
