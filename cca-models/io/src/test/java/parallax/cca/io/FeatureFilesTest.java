package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.DisplayNames;

/** GMT files and tables of display names. */
class FeatureFilesTest {
    private static final List<String> IDS = List.of("E1", "E2", "E3");
    private static final Views VIEWS = Views.of(View.of("rna", null, IDS, new double[2][3]));

    @TempDir
    private Path directory;

    private Path writeFile(String content) throws IOException {
        return Files.writeString(directory.resolve("file.txt"), content);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "first set\thttp://x\tA\tB\nsecond\tna\tC\n",
                "\uFEFF# comment\r\nfirst set\t\tA \tB\tA\r\n\r\nempty\tna\r\n\"second\"\t\"a, b\"\tC\t\t\r\n\t\t\r\n",
                "first set\tx\tA\tB\rsecond\tx\tC\rfirst set\ty\tB\tA"
            })
    void readsGeneSetsAsTheyAreSaved(String content) throws IOException {
        assertThat(GeneSetReader.read(writeFile(content)))
                .containsExactly(entry("first set", List.of("A", "B")), entry("second", List.of("C")));
    }

    @Test
    void refusesMalformedGeneSetsWithTheLine() {
        assertThatThrownBy(() -> GeneSetReader.read(writeFile("one,na,A,B\n")))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("file.txt", "line 1", "has no tab");
        assertThatThrownBy(() -> GeneSetReader.read(writeFile("one\tna\tA\none\tna\tB\n")))
                .hasMessageContaining("line 2 repeats the set \"one\" of line 1");
        assertThatThrownBy(() -> GeneSetReader.read(writeFile("one\tA\none\tB\n")))
                .hasMessageContaining("no line has a name, a description and members");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,name\nE1,TP53\nE2,my gene\nE3,\nother,X\nother,Y\n",
                "E2\tmy gene\tGene Expression\nE1\tTP53\tGene Expression\n",
                "\"\",\"ensembl\",\"entrez\",\"hgnc_symbol\"\n\"1\",\"E1\",7,\"TP53\"\n\"2\",\"E2\",8,\"my gene\"\n\"3\",\"E3\",9,NA\n",
                "Annotation;\n;\nGene name;Gene stable ID\nTP53;E1\nTP53;E1\nmy gene;E2\n",
                "\"entrez\" \"symbol\"\n\"E1\" 7 \"TP53\"\n\"E2\" 8 \"my gene\"\n"
            })
    void readsDisplayNamesAsTheyAreSaved(String content) throws IOException {
        DisplayNames names = DisplayNameReader.read(writeFile(content), VIEWS);
        assertThat(IDS.stream().map(id -> names.getName("rna", id))).containsExactly("TP53", "my gene", "E3");
        assertThat(names.getName("protein", "E1")).isEqualTo("E1");
    }

    @Test
    void refusesDisplayNamesThatConflictOrMatchNothing() {
        assertThatThrownBy(() -> DisplayNameReader.read(writeFile("E1,A\nE1,B\n"), VIEWS))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("line 2", "\"B\"", "line 1", "\"A\"");
        assertThatThrownBy(() -> DisplayNameReader.read(writeFile("id,name\nE1.4,A\n"), VIEWS))
                .hasMessageContainingAll("file.txt", "\"E1.4\"", "rna has \"E1\", \"E2\"");
    }
}
