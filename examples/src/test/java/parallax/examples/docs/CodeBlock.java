package parallax.examples.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Java in a page of the manual: a fenced block, or a {@code <!-- given ... -->} comment that sets the scene unseen.
 *
 * @param quotes the file that the block is an excerpt of, if a {@code <!-- from FILE -->} line precedes it
 */
record CodeBlock(String code, Optional<Path> quotes) {
    private static final Pattern BLOCK =
            Pattern.compile("(?ms)(?:^<!-- from (\\S+) -->\\s*)?^ *```java\\R(.*?)^ *```|^<!-- given\\s(.*?)-->");

    static List<CodeBlock> in(Path page) throws IOException {
        return BLOCK.matcher(Files.readString(page))
                .results()
                .map(found -> new CodeBlock(
                        found.group(found.group(2) == null ? 3 : 2),
                        Optional.ofNullable(found.group(1)).map(Path::of)))
                .toList();
    }
}
