package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import parallax.cca.SampleTable;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Curve;
import parallax.numerics.internal.statistics.Statistics;

/** One categorical or numeric column about the samples, as a predictor of their scores. */
final class Label {
    /** A column of whole numbers with at most so many values, such as a digit or a grade, counts as categories. */
    private static final int MAX_ARBITRARY_CODES = 10;

    /** So does one that enumerates from 0 or 1, such as a study or a cluster, with this mean number of samples for each value. */
    private static final int MIN_SAMPLES_PER_CODE = 3;

    private static final int MAX_LEVELS = 64;

    /** The share of variance that a label explains in {@code sampleCount} samples, with {@code termCount} coefficients beside the intercept. */
    record Regression(double rSquared, int termCount, int sampleCount) {
        int computeDegreesOfFreedom() {
            return sampleCount - 1 - termCount;
        }

        boolean isTestable() {
            return termCount >= 1 && computeDegreesOfFreedom() >= termCount && Double.isFinite(rSquared);
        }
    }

    private final String name;
    private final boolean guidesFit;

    /** Empty for a numeric label. */
    private final List<String> levels = new ArrayList<>();

    /** Each sample's number, or the index of its level; NaN where it is missing. */
    private final double[] values;

    private Label(SampleTable table, String column, String name, boolean guidesFit) {
        this.name = name;
        this.guidesFit = guidesFit;
        if (table.isNumeric(column) && !areCodes(table.numbers(column))) {
            values = table.numbers(column);
            return;
        }
        Map<String, Integer> indices = new HashMap<>();
        List<String> categories = table.categories(column);
        values = new double[categories.size()];
        for (int sample = 0; sample < values.length; sample++) {
            String level = categories.get(sample);
            if (!level.isEmpty() && indices.putIfAbsent(level, levels.size()) == null) {
                levels.add(level);
            }
            values[sample] = level.isEmpty() ? Double.NaN : indices.getOrDefault(level, -1);
        }
    }

    /** Returns the columns that the views carry, such as an outcome, and then the labels that do not repeat them. */
    static List<Label> listAll(Analysis analysis) {
        List<SampleTable> tables = Stream.concat(
                        Stream.of(Views.Annotation.OUTCOME, Views.Annotation.GROUP, Views.Annotation.COORDINATES)
                                .map(analysis.views()::findAnnotation),
                        Stream.of(analysis.labels()))
                .flatMap(Optional::stream)
                .toList();
        List<Label> labels = new ArrayList<>();
        Map<String, SampleTable> firstTables = new HashMap<>();
        for (SampleTable table : tables) {
            for (String column : table.columns()) {
                SampleTable earlier = firstTables.putIfAbsent(column, table);
                if (earlier == null || !earlier.categories(column).equals(table.categories(column))) {
                    String name = earlier == null ? column : column + " (labels)";
                    labels.add(new Label(
                            table, column, name, analysis.fit().outcome().equals(Optional.of(name))));
                }
            }
        }
        return labels;
    }

    private static boolean areCodes(double[] numbers) {
        double[] known = Arrays.stream(numbers).filter(Double::isFinite).toArray();
        double[] codes =
                Arrays.stream(known).distinct().limit(MAX_LEVELS + 1).sorted().toArray();
        return Curve.areWhole(codes)
                && (codes.length <= MAX_ARBITRARY_CODES
                        || (codes.length <= Math.min(MAX_LEVELS, known.length / MIN_SAMPLES_PER_CODE)
                                && codes[0] >= 0
                                && codes[codes.length - 1] <= codes.length));
    }

    String name() {
        return name;
    }

    /** Returns whether this is the outcome that guided the fit. */
    boolean guidesFit() {
        return guidesFit;
    }

    boolean isCategorical() {
        return !levels.isEmpty();
    }

    int countLevels() {
        return levels.size();
    }

    /** Returns the number, or the level's index, of each of {@code samples}. */
    double[] getValues(int[] samples) {
        return Matrices.entries(values, samples);
    }

    List<String> getCategories(int[] samples) {
        return Arrays.stream(samples)
                .mapToObj(sample -> Double.isNaN(values[sample]) ? "" : levels.get((int) values[sample]))
                .toList();
    }

    /** Regresses {@code scores} on this label, over the samples that have both. */
    Regression regress(double[] scores) {
        int[] known = findKnown(scores);
        double[] response = center(Matrices.entries(scores, known));
        double[] fitted = predict(getValues(known), response);
        boolean[] isPresent = new boolean[levels.size()];
        int presentCount = 0;
        for (int i = 0; isCategorical() && i < known.length; i++) {
            presentCount += isPresent[(int) values[known[i]]] ? 0 : 1;
            isPresent[(int) values[known[i]]] = true;
        }
        return new Regression(
                Math.min(1, Vectors.dot(fitted, fitted) / Vectors.dot(response, response)),
                isCategorical() ? presentCount - 1 : 1,
                known.length);
    }

    /** Returns {@code scores} without this label's least-squares effect, and NaN where the label is missing. */
    double[] computeResiduals(double[] scores) {
        int[] known = findKnown(scores);
        double[] response = center(Matrices.entries(scores, known));
        double[] fitted = predict(getValues(known), response);
        double[] residuals = Vectors.filled(scores.length, Double.NaN);
        for (int i = 0; i < known.length; i++) {
            residuals[known[i]] = response[i] - fitted[i];
        }
        return residuals;
    }

    private int[] findKnown(double[] scores) {
        int[] known = new int[scores.length];
        int count = 0;
        for (int sample = 0; sample < scores.length; sample++) {
            known[count] = sample;
            count += Double.isNaN(scores[sample] + values[sample]) ? 0 : 1;
        }
        return Arrays.copyOf(known, count);
    }

    /** Returns the least-squares fit of a centred {@code response}: its mean in each level, or a line. Overwrites {@code predictor}. */
    private double[] predict(double[] predictor, double[] response) {
        if (!isCategorical()) {
            double[] direction = Vectors.normalize(center(predictor));
            return Vectors.scale(Vectors.dot(direction, response), direction);
        }
        double[] sums = new double[levels.size()];
        int[] counts = new int[levels.size()];
        for (int i = 0; i < response.length; i++) {
            sums[(int) predictor[i]] += response[i];
            counts[(int) predictor[i]]++;
        }
        Arrays.setAll(predictor, i -> sums[(int) predictor[i]] / counts[(int) predictor[i]]);
        return predictor;
    }

    private static double[] center(double[] numbers) {
        double mean = Statistics.mean(numbers);
        Arrays.setAll(numbers, i -> numbers[i] - mean);
        return numbers;
    }
}
