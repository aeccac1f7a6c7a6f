package parallax.cca.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import parallax.numerics.internal.io.JsonWriter;
import parallax.report.Page;

/** Opens a page in headless Chromium, found on the path. */
final class Browser {
    private static final Duration TIMEOUT = Duration.ofMinutes(4);

    private Browser() {}

    /**
     * Checks that every chart is drawn and that the console stays empty. The page's policy would refuse any request with a
     * message there. Returns what the probe saw. Downloads go to {@code directory}, and those in {@code expectedDownloads} are awaited.
     */
    static List<String> open(Page page, Path directory, String... expectedDownloads) throws Exception {
        Optional<Path> chromium = Stream.of(
                        System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .flatMap(entry -> Stream.of(Path.of(entry, "chromium"), Path.of(entry, "chromium-browser")))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(chromium.isPresent(), "Chromium is not on the path, so the report is not tested in a browser.");
        Path file = directory.resolve("report.html");
        page.write(file);
        try (InputStream probe = Browser.class.getResourceAsStream("probe.js")) {
            String script = new String(probe.readAllBytes(), StandardCharsets.UTF_8);
            Files.writeString(file, "<script>" + script + "</script>", StandardOpenOption.APPEND);
        }
        Files.writeString(
                Files.createDirectories(directory.resolve("profile/Default")).resolve("Preferences"),
                JsonWriter.toText(Map.of(
                        "download", Map.of("default_directory", directory.toString()),
                        "profile", Map.of("default_content_setting_values", Map.of("automatic_downloads", 1)))));
        List<String> command = new ArrayList<>(List.of(
                chromium.get().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--enable-logging=stderr",
                "--window-size=1240,900",
                "--user-data-dir=" + directory.resolve("profile"),
                file.toUri().toString()));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox");
        }
        Path log = directory.resolve("log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        // Chromium leaves a temporary directory behind when it is ended by a signal.
        builder.environment().put("TMPDIR", directory.toString());
        Process process = builder.start();
        try {
            waitUntil(
                    "the probe finished",
                    process,
                    () -> Files.readString(log, StandardCharsets.ISO_8859_1).contains(" END"));
            for (String name : expectedDownloads) {
                waitUntil(
                        name + " was saved",
                        process,
                        () -> directory.resolve(name).toFile().length() > 0);
            }
        } finally {
            // On this signal Chromium also ends its child processes.
            process.destroy();
            process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            process.destroyForcibly();
        }
        List<String> messages = Files.readAllLines(log, StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.contains(":CONSOLE"))
                .toList();
        assertThat(messages).allMatch(line -> line.contains("SEEN ")).hasSize(1);
        String message = messages.get(0);
        List<String> seen = Stream.of(message.substring(message.indexOf("SEEN ") + 5, message.lastIndexOf(" END"))
                        .split(" "))
                .map(item -> URLDecoder.decode(item, StandardCharsets.UTF_8))
                .toList();
        assertThat(seen.stream().filter(item -> item.startsWith("fault"))).isEmpty();
        return seen;
    }

    private static void waitUntil(String description, Process browser, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (!condition.call()) {
            assertThat(browser.isAlive() && Instant.now().isBefore(deadline))
                    .as(description)
                    .isTrue();
            Thread.sleep(100);
        }
    }
}
