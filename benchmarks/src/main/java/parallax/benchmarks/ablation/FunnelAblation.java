package parallax.benchmarks.ablation;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import parallax.distribution.HalfCauchy;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.internal.Heuristic;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

/** Samples centred funnels with and without {@link Heuristic#STEP_REFINEMENT}, and counts the draws that reach the neck. */
public final class FunnelAblation {
    private static final Nuts NUTS =
            Nuts.defaults().chains(16).draws(5000).threads(1).without(Rewrite.values());

    /** @param neckShare the share of draws whose scale is under the non-centred model's 5% quantile */
    record Trial(String workload, String disabled, double neckShare, int divergences, double gradientsPerDraw) {}

    private FunnelAblation() {}

    /** Prints the trials as JSON. */
    public static void main(String[] args) throws IOException {
        Model neal = Model.of(m ->
                m.sample("x", Normal.meanSd(0, m.sample("scale", LogNormal.logMeanSd(0, 1.5))), m.dim("cell", 9)));
        Model schools = Model.of(m -> {
            Dim school = m.dim("school", 8);
            Expr mean = m.sample("mean", Normal.meanSd(0, 5));
            Expr x = m.sample("x", StudentT.dfLocationScale(4, mean, m.sample("scale", HalfCauchy.scale(5))), school);
            Expr error = Expr.of(new double[] {15, 10, 16, 11, 9, 11, 10, 18}, school);
            m.observe("y", Normal.meanSd(x, error), new double[] {28, 8, -3, 7, -1, 1, 18, 12}, school);
        });
        List<Trial> trials = new ArrayList<>(runTrials("neal", neal));
        trials.addAll(runTrials("student-schools", schools));
        System.out.println(new ObjectMapper().writeValueAsString(Map.of("trials", trials)));
    }

    private static List<Trial> runTrials(String name, Model model) {
        System.clearProperty(Heuristic.PROPERTY);
        double threshold =
                NUTS.fit(model.nonCentre("x")).draws("scale").quantile(0.05).get();
        List<Trial> trials = new ArrayList<>();
        for (String disabled : List.of("", Heuristic.STEP_REFINEMENT.name())) {
            System.setProperty(Heuristic.PROPERTY, disabled);
            Posterior fit = NUTS.fit(model);
            ChainRun run = (ChainRun) fit.run();
            trials.add(new Trial(
                    name,
                    disabled,
                    fit.mean(fit.site("scale").lessThan(threshold)).get(),
                    (int) run.transitions()
                            .filter(ChainRun.Transition::divergent)
                            .count(),
                    run.transitions()
                            .mapToInt(ChainRun.Transition::leapfrogSteps)
                            .average()
                            .orElseThrow()));
        }
        return trials;
    }
}
