package parallax.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the manual true. {@code -Dpage=nuts} narrows it to the pages whose path holds that word. */
class DocsTest {
    private static final Path ROOT =
            Path.of(System.getProperty("parallax.root", "")).toAbsolutePath();
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]+)[^)]*\\)");

    @TempDir
    Path directory;

    @Test
    void everyJavaBlockRuns() throws Exception {
        assertThat(failuresOf(pages())).isEmpty();
    }

    @Test
    void aBlockThatDoesNotCompileOrThatThrowsIsReported() throws Exception {
        Path stale = Files.writeString(directory.resolve("stale.md"), "```java\nNuts.defaults().walkers(3);\n```\n");
        Path wrong = Files.writeString(
                directory.resolve("wrong.md"),
                "<!-- given int none = 0; -->\n```java\nNuts.defaults().chains(none);\n```\n");
        assertThat(failuresOf(List.of(stale, wrong))).contains("does not compile", "walkers", "BadInputException");
    }

    @Test
    void excerptsStandInTheirFiles() throws IOException {
        for (Path page : pages()) {
            for (CodeBlock block : CodeBlock.in(page)) {
                if (block.quotes().isPresent()) {
                    assertThat(Files.readString(ROOT.resolve(block.quotes().get())))
                            .as("%s quotes %s", page, block.quotes().get())
                            .containsIgnoringWhitespaces(block.code());
                }
            }
        }
    }

    @Test
    void linksLeadToFiles() throws IOException {
        for (Path page : pages()) {
            String prose = Files.readString(page).replaceAll("(?s)```.*?```|`[^`]*`", "");
            assertThat(LINK.matcher(prose).results().map(link -> page.resolveSibling(link.group(1))))
                    .allSatisfy(target ->
                            assertThat(target).as("a link in %s", page).exists());
        }
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            List<Path> pages = Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .filter(page -> ROOT.relativize(page).toString().contains(System.getProperty("page", "")))
                    .toList();
            assertThat(pages).isNotEmpty();
            return pages;
        }
    }

    /** Pages read and write files by relative paths, so they get a JVM of their own in a directory with the demo's data. */
    private String failuresOf(List<Path> pages) throws Exception {
        try (var tables = Files.newDirectoryStream(
                ROOT.resolve("cca-models/cli/src/main/resources/parallax/cca/cli/wisconsin"), "*.csv")) {
            for (Path table : tables) {
                Files.copy(table, directory.resolve(table.getFileName()));
            }
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(entry -> Path.of(entry).toAbsolutePath().toString())
                        .collect(Collectors.joining(File.pathSeparator)),
                PageRunner.class.getName(),
                ROOT.resolve("examples/parallax.jsh").toString()));
        pages.forEach(page -> command.add(page.toString()));
        Path errors = directory.resolve("errors.txt");
        Process runner = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(errors.toFile())
                .start();
        return runner.waitFor() == 0 ? "" : "These failed:\n" + Files.readString(errors);
    }
}
