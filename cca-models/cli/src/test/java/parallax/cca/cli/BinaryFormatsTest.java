package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BinaryFormatsTest {
    private static final Path FIXTURES =
            Path.of(System.getProperty("parallax.root"), "cca-models/io/src/test/resources/formats");

    private final Shell shell;

    BinaryFormatsTest(@TempDir Path directory) throws IOException {
        shell = new Shell(directory);
        try (var files = Files.newDirectoryStream(FIXTURES, "{cells,study,range,rna,protein}.*")) {
            for (Path file : files) {
                Files.copy(file, directory.resolve(file.getFileName()));
            }
        }
    }

    @Test
    void layersAndSheetsGiveTheFitOfTheCsvFiles() throws IOException {
        shell.run("fit pls ~rna.csv b=~rna.csv --out ~csv");
        shell.run(
                "fit pls rna=~cells.h5ad b=~study.xlsx --layer rna=dense --sheet b=rna --labels ~cells.h5ad --out ~binary");

        assertThat(shell.directory().resolve("binary/scores_rna.csv"))
                .hasSameTextualContentAs(shell.directory().resolve("csv/scores_rna.csv"));
    }

    @Test
    void messagesNameTheFlagThatChooses() {
        assertThat(shell.exception("fit pls ~study.xlsx ~rna.csv --out ~fit"))
                .contains("\"rna\", \"labels\"", "--sheet study=SHEET");
        assertThat(shell.exception("fit pls a=~study.xlsx b=~study.xlsx --sheet b=rna --out ~fit"))
                .contains("--sheet NAME=SHEET");
        assertThat(shell.exception("fit pls ~cells.h5ad ~rna.csv --out ~fit")).contains("\"X\", \"raw\"", "--layer");
        assertThat(shell.exception("fit pls ~study.h5mu --layer atac=X --out ~fit"))
                .contains("--layer names \"atac\", but the views are rna, protein");
    }

    @Test
    void streamsParquet() throws IOException {
        shell.run("fit pls a=~range.parquet b=~range.parquet --stream --out ~fit");

        assertThat(shell.table("fit/scores_a.csv").ids()).hasSize(12).startsWith("100", "102");
    }
}
