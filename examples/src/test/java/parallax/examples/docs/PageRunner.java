package parallax.examples.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import jdk.jshell.Diag;
import jdk.jshell.EvalException;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.SnippetEvent;

/** Runs each page in a fresh JShell, and prints the first failure of each. Arguments: the imports, then the pages. */
final class PageRunner {
    private PageRunner() {}

    public static void main(String[] args) throws IOException {
        String imports = Files.readString(Path.of(args[0]));
        int failures = 0;
        for (String page : List.of(args).subList(1, args.length)) {
            List<CodeBlock> blocks = CodeBlock.in(Path.of(page)).stream()
                    .filter(block -> block.quotes().isEmpty())
                    .toList();
            if (blocks.isEmpty()) {
                continue;
            }
            try (JShell shell = JShell.builder().executionEngine("local").build()) {
                run(shell, imports);
                blocks.forEach(block -> run(shell, block.code()));
            } catch (IllegalStateException failure) {
                System.err.println(page + ": " + failure.getMessage());
                failures++;
            }
        }
        System.exit(failures);
    }

    private static void run(JShell shell, String code) {
        for (String rest = code; !rest.isBlank(); ) {
            var next = shell.sourceCodeAnalysis().analyzeCompletion(rest);
            if (next.source() == null) {
                throw new IllegalStateException("this does not end:\n" + rest);
            }
            for (SnippetEvent event : shell.eval(next.source())) {
                check(shell, event);
            }
            rest = next.remaining();
        }
    }

    private static void check(JShell shell, SnippetEvent event) {
        String source = event.snippet().source().strip();
        if (event.exception() instanceof EvalException thrown) {
            throw new IllegalStateException(
                    source + "\n  threw " + thrown.getExceptionClassName() + ": " + thrown.getMessage());
        } else if (event.causeSnippet() == null
                && (event.status() != Snippet.Status.VALID || event.exception() != null)) {
            throw new IllegalStateException(source + "\n  does not compile (" + event.status() + "): "
                    + shell.diagnostics(event.snippet())
                            .filter(Diag::isError)
                            .map(error -> error.getMessage(Locale.ROOT))
                            .toList());
        }
    }
}
