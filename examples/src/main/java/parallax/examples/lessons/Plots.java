package parallax.examples.lessons;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import parallax.report.Figure;
import parallax.report.Page;

/** What the lessons share to draw their results. */
final class Plots {
    private Plots() {}

    /** Writes figures side by side to a page, and says where it is. */
    static void show(String lesson, Figure... figures) throws IOException {
        Path file = Files.createDirectories(Path.of("target", "lessons")).resolve(lesson + ".html");
        Page.titled(lesson).row(figures).write(file);
        System.out.println("The plots are in " + file);
    }

    /** Evenly spaced numbers, both ends included. */
    static double[] grid(double from, double to, int count) {
        return IntStream.range(0, count)
                .mapToDouble(i -> from + (to - from) * i / (count - 1))
                .toArray();
    }

    static double[] map(double[] values, DoubleUnaryOperator function) {
        return Arrays.stream(values).map(function).toArray();
    }
}
