package parallax.cca.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import parallax.cca.Estimator;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.analysis.Analysis;

/** Views with planted factors: the first is shared and follows the label "group", and each view has one of its own. */
record Study(Views views, SampleTable labels) {
    /** A view's first feature has the largest weight on the shared factor for its noise, and the smallest unit. */
    static Study of(String prefix, int samples, double missingFraction, int... widths) {
        Random random = new Random(1);
        List<String> ids = names(prefix + "s", samples);
        double[] shared = IntStream.range(0, samples)
                .mapToDouble(i -> (i % 2 == 0 ? 0.9 : -0.9) + 0.4 * random.nextGaussian())
                .toArray();
        List<View> views = new ArrayList<>();
        for (int width : widths) {
            double[][] weights = new double[2][width];
            Arrays.setAll(weights[0], j -> j == 0 ? 3 : random.nextDouble(0.8, 1.3));
            Arrays.setAll(weights[1], j -> j == 0 ? 0 : j % 2 == 0 ? 0.8 : -0.8);
            double[][] rows = new double[samples][width];
            for (int i = 0; i < samples; i++) {
                double own = random.nextGaussian();
                boolean absent = missingFraction > 0 && views.size() == 1 && i < 5;
                for (int j = 0; j < width; j++) {
                    double value = (weights[0][j] * shared[i] + weights[1][j] * own + 0.5 * random.nextGaussian())
                            * (j == 0 ? 0.01 : 10);
                    rows[i][j] = absent || (j > 0 && random.nextDouble() < missingFraction) ? Double.NaN : value;
                }
            }
            views.add(View.of(prefix + (char) ('a' + views.size()), ids, names(prefix + "f", width), rows));
        }
        SampleTable labels = SampleTable.of(ids)
                .withNumbers(prefix + "noise", random.doubles(samples).toArray())
                .withCategories(prefix + "unique", ids)
                .withCategories(
                        prefix + "group",
                        IntStream.range(0, samples)
                                .mapToObj(i -> prefix + i % 2)
                                .toList());
        return new Study(Views.of(views), labels);
    }

    private static List<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    Analysis fit(Estimator<?> estimator) {
        return Analysis.of(estimator.fit(views), views).withLabels(labels);
    }
}
