package parallax.examples.lessons;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.Prior;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.report.Chart;
import parallax.tensor.Dim;

/** Lesson 2: regression, with prior and posterior predictive checks. */
public final class Regression {
    static final double[] WEEK = Plots.grid(0, 10, 40);

    /** A seedling's height in centimetres. Its growth slows, which a straight line cannot follow. */
    static final double[] HEIGHT = grow(new Random(1));

    private Regression() {}

    private static double[] grow(Random random) {
        return Plots.map(WEEK, week -> 5 + 6 * week - 0.35 * week * week + random.nextGaussian());
    }

    static Model growth(boolean curved) {
        return Model.of(m -> {
            Dim visit = m.dim("visit", WEEK.length);
            Expr week = Expr.of(WEEK, visit);
            Expr start = m.sample("start", Normal.meanSd(5, 3));
            Expr speed = m.sample("speed", Normal.meanSd(3, 2));
            Expr bend = curved ? m.sample("bend", Normal.meanSd(0, 0.5)) : Expr.of(0);
            Expr mean = start.plus(speed.times(week)).plus(bend.times(week.square()));
            m.observe("height", Normal.meanSd(mean, m.sample("sd", HalfNormal.scale(3))), HEIGHT, visit);
        });
    }

    /** How far the middle half of the weeks stands above the first and last quarters. A line has no hump. */
    static double hump(double[] heights) {
        int quarter = heights.length / 4;
        double middle = Arrays.stream(heights, quarter, 3 * quarter).average().orElseThrow();
        return 2 * (middle - Arrays.stream(heights).average().orElseThrow());
    }

    /** The share of replicated data sets whose hump is at least that of the real one. */
    static double shareAsHumped(Draws replicates) {
        return IntStream.range(0, replicates.count())
                .map(draw -> hump(replicates.get(draw).toArray()) >= hump(HEIGHT) ? 1 : 0)
                .average()
                .orElseThrow();
    }

    private static Chart check(String title, Posterior fit) {
        Draws replicates = fit.predictive("height");
        System.out.printf(
                "%-18s %3.0f%% of replicates are as humped as the data%n", title, 100 * shareAsHumped(replicates));
        Chart chart = Chart.titled(title)
                .axes("week", "height")
                .band(
                        "90% of replicates",
                        WEEK,
                        replicates.quantile(0.05).toArray(),
                        replicates.quantile(0.95).toArray());
        for (int draw = 0; draw < 5; draw++) {
            chart = chart.faintLine(
                    "90% of replicates", WEEK, replicates.get(100 * draw).toArray());
        }
        return chart.points("data", WEEK, HEIGHT);
    }

    public static void main(String[] args) throws IOException {
        Posterior prior = Prior.defaults().fit(growth(false));
        Posterior line = Nuts.defaults().fit(growth(false));
        Posterior curve = Nuts.defaults().fit(growth(true));
        System.out.println(line.summary());
        System.out.println(curve.summary());
        Plots.show(
                "Regression",
                check("Prior of a line", prior),
                check("Fitted line", line),
                check("Fitted curve", curve));
    }
}
