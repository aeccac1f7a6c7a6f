package parallax.benchmarks.outcome;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.analysis.Accuracy;
import parallax.cca.io.Estimators;
import parallax.cca.io.SampleTableReader;
import parallax.cca.io.TableFormat;
import parallax.cca.io.ViewReader;

/** Fits methods at their defaults with a categorical outcome, and prints their times and their accuracy on test samples. */
public final class TimeOutcome {
    /** CSV files: the views, and a table whose only column holds the classes. */
    record Samples(List<String> views, String classes) {
        Views readViews() {
            return Views.of(views.stream().map(Path::of).map(ViewReader::read).toList());
        }

        SampleTable readClasses() {
            return SampleTableReader.of(TableFormat.DEFAULT).read(Path.of(classes));
        }
    }

    /** The first of the {@code repeats} is the cold fit. */
    record Job(String method, Samples training, Samples test, int repeats) {}

    private TimeOutcome() {}

    /** Takes a list of jobs as JSON. */
    public static void main(String[] args) throws IOException {
        ObjectMapper json = new ObjectMapper();
        List<Map<String, Object>> results = new ArrayList<>();
        for (Job job : json.readValue(args[0], Job[].class)) {
            results.add(runJob(job));
        }
        System.out.println(json.writeValueAsString(Map.of("fits", results)));
    }

    private static Map<String, Object> runJob(Job job) {
        Estimator<?> estimator = Estimators.named(job.method);
        Views views = job.training.readViews().withOutcome(job.training.readClasses());
        List<Double> seconds = new ArrayList<>();
        FittedModel fit;
        do {
            long start = System.nanoTime();
            fit = estimator.fit(views);
            seconds.add((System.nanoTime() - start) / 1e9);
        } while (seconds.size() < job.repeats);
        Map<String, Object> result = new LinkedHashMap<>(
                Accuracy.of(fit, job.test.readViews(), job.test.readClasses()).toFigures());
        result.put("seconds", seconds);
        return result;
    }
}
