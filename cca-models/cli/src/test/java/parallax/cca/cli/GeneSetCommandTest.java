package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GeneSetCommandTest {
    @TempDir
    private Path directory;

    @Test
    void setsMatchByDisplayNameAndAreRefusedBeforeTheFitWithoutThem() throws IOException {
        Shell shell = new Shell(directory);
        Random random = new Random(1);
        shell.write("rna.csv", IntStream.range(0, 50), i -> {
            double factor = 2 * random.nextGaussian();
            return IntStream.range(0, 40)
                    .mapToDouble(j -> (j < 5 ? factor : 0) + random.nextGaussian())
                    .toArray();
        });
        Files.write(
                directory.resolve("names.csv"),
                IntStream.range(0, 40).mapToObj(j -> "f" + j + ",GENE" + j).toList());
        Files.writeString(
                directory.resolve("sets.gmt"),
                "=planted\tna\tGENE0\tGENE1\tGENE2\tGENE3\tGENE4\nother\tna\tGENE5\tGENE6\tGENE7\tGENE8\tGENE9\n");
        String command = "fit ppca ~rna.csv --gene-sets ~sets.gmt --out ~fit";

        assertThat(shell.exception(command)).contains("sets.gmt", "\"GENE0\"", "rna has \"f0\"", "--display-names");
        assertThat(directory.resolve("fit")).doesNotExist();

        shell.run(command + " --display-names rna=~names.csv");
        assertThat(directory.resolve("fit/enrichment_rna.csv"))
                .content()
                .startsWith("set,component,size,mean_loading,residual_correlation,t,p_value,fdr\n'=planted,1.0,5.0,");
        assertThat(Files.readString(directory.resolve("fit/report.html"))
                        .contains("Factor 1 is enriched for =planted."))
                .isTrue();
        assertThat(shell.table("fit/loadings_rna.csv").ids()).startsWith("f0");
    }
}
