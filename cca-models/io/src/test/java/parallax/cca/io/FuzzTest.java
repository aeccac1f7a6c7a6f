package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import parallax.BadInputException;
import parallax.cca.FittedModel;
import parallax.cca.Views;
import parallax.numerics.internal.archive.Archive;

/** Whatever a file holds, it is read or refused with a message, in little time and memory. */
@Timeout(600)
class FuzzTest {
    /** For a longer search, set -Dparallax.fuzz to a larger multiple. */
    private static final int EFFORT = Integer.getInteger("parallax.fuzz", 1);

    private static final long MAX_BYTES = 32 << 20;
    private static final List<String> TABLES = List.of(
            "id,a,b\ns1,1.5,NA\ns2,-2e3,4\ns3,7,8\n",
            "Title;;\r\n;;\r\n\"\";\"a\";\"b\"\r\n\"1\";1,5;\r\n\"2\";2.000,5;4\r\n",
            "# a b\n1.5 nan\n-2e3 4\n",
            "\"a\"\t\"b\"\r\"s1\"\t1\t2\r\"s2\"\t3\t4",
            ",,\n,id,a\n,7,1\n,8,2\n",
            "sample,feature,view,value\ns1,a,v,1\ns2,b,w,2\n",
            ",eid,sample,a\n0,1001,0.5,x\n1,1002,1.5,y\n2,1003,2.5,x\n3,1004,1.5,X\n4,1005,0.5,y\n",
            "x\n1\n2\n");
    private static final List<String> PIECES = List.of(
            ",", ";", "\t", " ", "|", "\n", "\r", "\"", "\\", "#", "# ", "-", ".", "e", "0", "1e400", "NA", "id",
            "value", "'=", "\uFEFF", "\u00a0", "\u0663", "\0", ",,,", "\n\n");
    private static final List<Pattern> JSON_PARTS = Stream.of(
                    "\"[^\"]*\"", "(?<=: )[-\\w.]+", "\\[[^\\[\\]]*]", "\\{[^{}]*}")
            .map(Pattern::compile)
            .toList();
    private static final List<String> JSON_VALUES =
            List.of("0", "-1", "1", "3", "2147483647", "1e300", "null", "true", "false", "\"\"", "[]", "{}", "[[]]");

    @TempDir
    Path directory;

    @Test
    void tables() throws IOException {
        Random random = new Random(1);
        int read = 0;
        for (int trial = 0; trial < 1000 * EFFORT; trial++) {
            StringBuilder text = new StringBuilder(pick(TABLES, random));
            for (int edits = 1 + random.nextInt(6); edits > 0; edits--) {
                int at = random.nextInt(text.length() + 1);
                text.replace(
                        at,
                        at + random.nextInt(random.nextBoolean() ? 2 : 12),
                        random.nextBoolean() ? "" : pick(PIECES, random));
            }
            Path file = Files.writeString(directory.resolve("v.csv"), text);
            TableFormat format = pick(
                    List.of(
                            TableFormat.DEFAULT,
                            TableFormat.DEFAULT.withFeaturesInRows().withDecimalMark(','),
                            TableFormat.DEFAULT.withHeader(random.nextBoolean()),
                            TableFormat.DEFAULT.withIdColumn("a"),
                            TableFormat.DEFAULT.withDropColumns(List.of("a")),
                            TableFormat.DEFAULT.withIds(random.nextBoolean())),
                    random);
            read += succeeds(text.toString(), () -> ViewReader.readAll("v", file, format));
            succeeds(text.toString(), () -> SampleTableReader.of(format).read(file));
        }
        assertThat(read).isBetween(100 * EFFORT, 900 * EFFORT);
    }

    /** The checksums are mended, so that the changes reach the code behind them. */
    @ParameterizedTest
    @FieldSource("parallax.cca.io.Samples#KINDS")
    void models(String kind) throws IOException {
        byte[] whole = Files.readAllBytes(Samples.file(kind + ".parallax"));
        Views views = Samples.views(ModelFile.fromBytes(whole).viewNames()).select(0, 1, 2, 3);
        Random random = new Random(1);
        int used = 0;
        for (int trial = 0; trial < 120 * EFFORT; trial++) {
            Map<String, byte[]> entries = Archive.read(whole);
            String change = change(entries, random);
            byte[] changed = Archive.write(entries);
            used += succeeds(change, () -> {
                FittedModel model = ModelFile.fromBytes(changed);
                model.outputs(views);
                model.impute(views, "x");
            });
        }
        assertThat(used).isBetween(EFFORT, 60 * EFFORT);
    }

    private static String change(Map<String, byte[]> entries, Random random) {
        if (random.nextInt(4) == 0) {
            List<String> names = List.copyOf(entries.keySet());
            String target = pick(names, random);
            String source = pick(names, random);
            entries.put(target, entries.get(source));
            return target + " becomes " + source;
        }
        String json = new String(entries.get("model.json"), StandardCharsets.UTF_8);
        MatchResult token =
                pick(pick(JSON_PARTS, random).matcher(json).results().toList(), random);
        String before = json.substring(0, token.start()) + pick(JSON_VALUES, random);
        entries.put("model.json", (before + json.substring(token.end())).getBytes(StandardCharsets.UTF_8));
        return before.substring(Math.max(0, before.length() - 80));
    }

    private static int succeeds(String input, Runnable reading) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        try {
            reading.run();
            return 1;
        } catch (BadInputException exception) {
            assertThat(exception.getMessage()).as(input).hasSizeBetween(10, 600);
            return 0;
        } catch (RuntimeException crash) {
            throw new AssertionError(input, crash);
        } finally {
            assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                    .as(input)
                    .isLessThan(MAX_BYTES);
        }
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
