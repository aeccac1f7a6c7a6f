package parallax.cca.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import parallax.Progress;
import parallax.cca.cli.internal.output.ProgressDisplay;
import parallax.cca.cli.internal.output.TerminalText;

/** Where results and messages go. The library's messages are put in the command's terms here. */
final class Console {
    private final PrintWriter out;
    private final PrintWriter err;
    private final Map<String, String> optionFiles = new HashMap<>();
    private final Map<String, String> viewFiles = new HashMap<>();
    private final Map<Path, String> inputNames = new LinkedHashMap<>();
    private Set<String> flags = Set.of();
    private boolean showsJavaRemedies;

    Console(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
    }

    PrintWriter out() {
        return out;
    }

    /** From now on, names options by these flags, and omits advice that needs any other. */
    void useFlags(Set<String> flags) {
        this.flags = Set.copyOf(flags);
    }

    /** From now on, keeps advice that needs Java, which the author of a source file can follow. */
    void showJavaRemedies() {
        showsJavaRemedies = true;
    }

    /** From now on, a message that starts with {@code file} shows flags that select it by {@code name}, unless it has several names. */
    void nameInput(Path file, String name) {
        inputNames.merge(file, name, (first, second) -> first.equals(second) ? first : "NAME");
    }

    /** Returns a library message with the command's flags in place of option keys. */
    String translateOptions(String message) {
        return translate(new MessageTranslator(flags, showsJavaRemedies, Map.of(), Map.of()), message);
    }

    private String translate(MessageTranslator translator, String message) {
        String fileName = inputNames.entrySet().stream()
                .filter(input -> message.startsWith(input.getKey() + ": "))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(inputNames.isEmpty() ? "" : "NAME");
        return translator.translate(message, fileName);
    }

    /** From now on, shows a view's file after its name. */
    void nameFile(String view, Path file) {
        viewFiles.put(view, file.toString());
    }

    /** From now on, shows these files after the flag of the option {@code key}. */
    void nameFiles(String key, List<Path> files) {
        optionFiles.put(key, files.stream().map(Path::toString).collect(Collectors.joining(", ")));
    }

    <T> T withProgress(String task, Function<Progress, T> work) {
        try (ProgressDisplay progress = new ProgressDisplay(task, err)) {
            return work.apply(progress);
        }
    }

    void printLines(String text) {
        text.lines().map(TerminalText::sanitize).forEach(out::println);
    }

    /** Prints an error of several lines that quotes the user's text, and so has no keys to translate. */
    void printVerbatimError(String message) {
        ("parallax: " + message).lines().map(TerminalText::sanitize).forEach(err::println);
    }

    void note(String message) {
        print("note: ", message);
    }

    void warning(String message) {
        print("warning: ", message);
    }

    void error(String message) {
        print("parallax: ", message);
    }

    private void print(String prefix, String message) {
        err.println(prefix
                + TerminalText.sanitize(
                        translate(new MessageTranslator(flags, showsJavaRemedies, optionFiles, viewFiles), message)));
    }
}
