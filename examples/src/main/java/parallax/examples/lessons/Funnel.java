package parallax.examples.lessons;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import parallax.distribution.HalfCauchy;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.ChainRun;
import parallax.posterior.Diagnostics;
import parallax.posterior.Posterior;
import parallax.report.Chart;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

/** Lesson 5: eight schools, the funnel and non-centring. The data is from Rubin (1981). */
public final class Funnel {
    static final double[] EFFECT = {28, 8, -3, 7, -1, 1, 18, 12};
    static final double[] ERROR = {15, 10, 16, 11, 9, 11, 10, 18};

    static final Model SCHOOLS = Model.of(m -> {
        Dim school = m.dim("school", EFFECT.length);
        Expr mu = m.sample("mu", Normal.meanSd(0, 5));
        Expr tau = m.sample("tau", HalfCauchy.scale(5));
        Expr theta = m.sample("theta", Normal.meanSd(mu, tau), school);
        m.observe("effect", Normal.meanSd(theta, Expr.of(ERROR, school)), EFFECT, school);
    });

    private Funnel() {}

    static Posterior centred() {
        return Nuts.defaults().without(Rewrite.values()).fit(SCHOOLS);
    }

    static Posterior nonCentred() {
        return Nuts.defaults().without(Rewrite.values()).fit(SCHOOLS.nonCentre("theta"));
    }

    static Posterior collapsed() {
        return Nuts.defaults().fit(SCHOOLS);
    }

    /** The probability of the funnel's neck, where the schools hardly differ. */
    static double inNeck(Posterior fit) {
        return fit.mean(fit.site("tau").lessThan(0.2)).get();
    }

    private static Chart look(String title, Posterior fit, String site) {
        Diagnostics found = fit.diagnostics();
        System.out.printf(
                "%-12s P(tau < 0.2) = %.3f, %3d divergences, %4.0f effective draws%n",
                title, inNeck(fit), found.divergences(), found.minBulkEss());
        double[] across = fit.draws(site).values(0);
        double[] logTau = fit.draws(fit.site("tau").log()).values();
        List<ChainRun.Transition> steps = ((ChainRun) fit.run()).transitions().toList();
        double[] diverged = IntStream.range(0, logTau.length)
                .mapToDouble(draw -> steps.get(draw).divergent() ? logTau[draw] : Double.NaN)
                .toArray();
        return Chart.titled(title)
                .axes(site + "[0]", "log tau")
                .points("draws", across, logTau)
                .points("divergent", across, diverged)
                .markY("neck", Math.log(0.2));
    }

    public static void main(String[] args) throws IOException {
        Plots.show(
                "Funnel",
                look("Centred", centred(), "theta"),
                look("Non-centred", nonCentred(), "theta_standard"),
                look("Collapsed", collapsed(), "theta"));
    }
}
