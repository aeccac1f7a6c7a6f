package parallax.cca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All other tests run on the class path, which ignores the module descriptors. */
class ModulePathTest {
    private static final List<String> MODULE_PATH = Arrays.stream(
                    System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.endsWith("test-classes"))
            .filter(entry -> !entry.matches(".*parquet-[^/]*\\.jar")) // These split packages.
            .toList();

    /** The multi-view modules use these, and a qualified export would name them in a module of the language. */
    private static final String SHARED_INTERNAL_PACKAGES =
            "parallax\\.((numerics|tables|alignment)\\.internal.*|internal\\.(rows.*|structure))";

    @Test
    void everyModuleHasADescriptorThatExportsOnlyItsApi() {
        List<ModuleDescriptor> descriptors =
                ModuleFinder.of(MODULE_PATH.stream().map(Path::of).toArray(Path[]::new)).findAll().stream()
                        .map(ModuleReference::descriptor)
                        .filter(descriptor -> descriptor.name().startsWith("parallax.") && !descriptor.isAutomatic())
                        .toList();
        assertThat(descriptors).hasSize(12).allSatisfy(descriptor -> {
            assertThat(descriptor.exports())
                    .filteredOn(export -> export.source().contains(".internal"))
                    .allMatch(export -> export.isQualified() || export.source().matches(SHARED_INTERNAL_PACKAGES));
            assertThat(descriptor.exports())
                    .extracting(ModuleDescriptor.Exports::source)
                    .containsAll(descriptor.packages().stream()
                            .filter(name -> !name.contains(".internal") && !name.startsWith("parallax.compiler"))
                            .filter(name -> !name.endsWith(".wisconsin")) // The demo's data, with no class.
                            .toList());
        });
    }

    @Test
    void theDemoWritesItsReportOnTheModulePath(@TempDir Path directory) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "--module-path",
                        String.join(File.pathSeparator, MODULE_PATH),
                        "--module",
                        "parallax.cca.cli/parallax.cca.cli.Main",
                        "demo")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(Files.readString(directory.resolve("parallax-demo/report.html")))
                .contains("Apache Software Foundation", "echarts.init");
    }
}
