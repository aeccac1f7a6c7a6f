package parallax.examples.lessons;

import java.io.IOException;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.meanfield.MeanField;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Guide;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.report.Chart;
import parallax.tensor.Dim;

/** Lesson 6: one model under three engines, and what mean-field gets wrong. */
public final class ThreeEngines {
    /** The doses are all far from zero, so a higher intercept can make up for a lower slope. */
    static final double[] DOSE = {2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6};

    static final double[] RESPONSE = {2.9, 3.9, 3.6, 4.9, 5.2, 5.1, 6.4, 6.3, 7.2};

    static final Model LINE = Model.of(m -> {
        Dim row = m.dim("row", DOSE.length);
        Expr intercept = m.sample("intercept", Normal.meanSd(0, 10));
        Expr slope = m.sample("slope", Normal.meanSd(0, 10));
        m.observe("response", Normal.meanSd(intercept.plus(slope.times(Expr.of(DOSE, row))), 0.5), RESPONSE, row);
    });

    static final Engine NUTS = Nuts.defaults();
    static final Engine SVI = Svi.defaults().guide(Guide.fullRank()).draws(1600);
    static final Engine MEAN_FIELD = MeanField.defaults().draws(1600);

    private ThreeEngines() {}

    private static Posterior fit(String name, Engine engine) {
        Posterior fit = engine.fit(LINE);
        System.out.printf(
                "%-10s slope %.2f, sd %.3f",
                name, fit.mean("slope").get(), fit.draws("slope").sd().get());
        System.out.println(fit.run() instanceof VariationalRun run ? ", ELBO %.2f".formatted(run.elbo()) : "");
        return fit;
    }

    private static Chart over(Posterior nuts, String name, Engine engine) {
        Posterior fit = fit(name, engine);
        return Chart.titled(name + " over NUTS")
                .axes("intercept", "slope")
                .points(
                        "NUTS",
                        nuts.draws("intercept").values(),
                        nuts.draws("slope").values())
                .points(
                        name,
                        fit.draws("intercept").values(),
                        fit.draws("slope").values());
    }

    public static void main(String[] args) throws IOException {
        Posterior nuts = fit("NUTS", NUTS);
        Plots.show("ThreeEngines", over(nuts, "SVI", SVI), over(nuts, "Mean-field", MEAN_FIELD));
    }
}
