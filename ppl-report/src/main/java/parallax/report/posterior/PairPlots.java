package parallax.report.posterior;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import parallax.report.PointCloud;

/** The draws of cells against each other. */
final class PairPlots {
    private static final int MAX_POINTS = 1000;
    private static final int MAX_DIVERGENCES = 300;

    private PairPlots() {}

    /** It opens on the first two cells, and on the two that are most correlated. */
    static PointCloud of(Posterior posterior, List<ParameterElement> cells) {
        List<ChainRun.Transition> transitions =
                posterior.run() instanceof ChainRun run ? run.transitions().toList() : List.of();
        int thinning = (posterior.drawCount() + MAX_POINTS - 1) / MAX_POINTS;
        int[] divergent = IntStream.range(0, transitions.size())
                .filter(draw -> transitions.get(draw).divergent())
                .limit(MAX_DIVERGENCES)
                .toArray();
        int[] shown = IntStream.concat(
                        IntStream.range(0, posterior.drawCount()).filter(draw -> draw % thinning == 0),
                        Arrays.stream(divergent))
                .distinct()
                .toArray();
        PointCloud cloud = PointCloud.of("Pairs of draws", labels(shown, draw -> "draw " + (draw + 1)));
        for (ParameterElement cell : cells) {
            cloud = cloud.axis(cell.name(), Matrices.entries(cell.draws(), shown));
        }
        if (divergent.length > 0) {
            cloud = cloud.colouredBy(
                    "divergence", labels(shown, draw -> transitions.get(draw).divergent() ? "divergent" : "completed"));
        }
        if (posterior.chains() > 1) {
            int length = posterior.drawCount() / posterior.chains();
            cloud = cloud.colouredBy("chain", labels(shown, draw -> RunPlots.chainName(draw / length)));
        }
        return withMostCorrelated(cloud.panel(0, 1), cells);
    }

    private static List<String> labels(int[] draws, IntFunction<String> label) {
        return Arrays.stream(draws).mapToObj(label).toList();
    }

    private static PointCloud withMostCorrelated(PointCloud cloud, List<ParameterElement> cells) {
        List<double[]> standard = new ArrayList<>();
        for (ParameterElement cell : cells) {
            double mean = cell.row().mean();
            double sd = cell.row().sd();
            standard.add(
                    Arrays.stream(cell.draws()).map(draw -> (draw - mean) / sd).toArray());
        }
        PointCloud best = cloud;
        double largest = 0;
        for (int j = 2; j < cells.size(); j++) {
            for (int i = 0; i < j; i++) {
                double size = Math.abs(Vectors.dot(standard.get(i), standard.get(j)));
                if (size > largest) {
                    largest = size;
                    best = cloud.panel(i, j);
                }
            }
        }
        return best;
    }
}
