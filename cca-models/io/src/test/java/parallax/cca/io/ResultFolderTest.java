package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.BadInputException;
import parallax.cca.io.internal.output.Manifest;

class ResultFolderTest {
    @TempDir
    Path directory;

    private Optional<Path> write(String content, String... names) throws IOException {
        try (ResultFolder results = ResultFolder.open(directory)) {
            for (String name : names) {
                Files.writeString(results.stage(name), content);
            }
            return results.commit();
        }
    }

    private List<String> content() throws IOException {
        List<String> content = new ArrayList<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.endsWith(Manifest.NAME))
                    .toList()) {
                content.add(directory.relativize(file) + "=" + Files.readString(file));
            }
        }
        return content;
    }

    @Test
    void aSecondFitReplacesItsOwnFilesAndSetsTheRestAside() throws IOException {
        write("first", "summary.json", "edited.csv", "draws/chain_1.csv");
        Files.writeString(directory.resolve("edited.csv"), "mine");
        Files.writeString(directory.resolve("notes.txt"), "mine");
        assertThat(write("second", "summary.json", "edited.csv")).contains(directory.resolve("earlier-1"));
        assertThat(write("third", "summary.json", "edited.csv")).isEmpty();
        assertThat(content())
                .containsExactlyInAnyOrder(
                        "summary.json=third",
                        "edited.csv=third",
                        "notes.txt=mine",
                        "earlier-1/edited.csv=mine",
                        "earlier-1/draws/chain_1.csv=first");
        assertThat(directory.resolve("draws")).doesNotExist();
    }

    @Test
    void cancelledRejectedOrFailedRunLeavesTheDirectoryUnchanged() throws IOException {
        write("first", "summary.json", "a.csv");
        Files.writeString(directory.resolve("draws"), "mine");
        List<String> before = content();
        try (ResultFolder abandoned = ResultFolder.open(directory)) {
            Files.writeString(abandoned.stage("a.csv"), "half");
        }
        assertThatThrownBy(() -> write("second", "a.csv", "draws")).hasMessageContaining("was not written by Parallax");
        assertThatThrownBy(() -> write("second", "a.csv", "b.csv", "draws/chain_1.csv"))
                .isInstanceOf(IOException.class);
        assertThat(content()).containsExactlyInAnyOrderElementsOf(before);
        assertThat(directory.toFile().list())
                .containsExactlyInAnyOrder("summary.json", "a.csv", "draws", Manifest.NAME);
    }

    @Test
    void namesThatCannotBeFilesAreRefusedBeforeTheFit() throws IOException {
        assertThatThrownBy(() -> ResultFolder.check(directory, List.of("../up")))
                .hasMessageContaining("NAME=PATH");
        assertThatThrownBy(() -> ResultFolder.check(directory, List.of("rna", "RNA")))
                .hasMessageContaining("Two views");
        Path file = Files.createFile(directory.resolve("file"));
        assertThatThrownBy(() -> ResultFolder.check(file.resolve("out"), List.of()))
                .hasMessageContaining("not a writable directory");
        assertThatThrownBy(() -> write("x", "../out.csv")).isInstanceOf(BadInputException.class);
    }
}
