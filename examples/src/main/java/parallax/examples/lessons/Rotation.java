package parallax.examples.lessons;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.alignment.Procrustes;
import parallax.cca.Views;
import parallax.cca.bayesian.ProbabilisticCca;
import parallax.cca.linear.Cca;
import parallax.distribution.HalfCauchy;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.report.Chart;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Lesson 7: from CCA to probabilistic CCA, and why unaligned draws average to zero. */
public final class Rotation {
    /** Two views of the same 300 samples, each a noisy linear image of two factors. */
    static final Model MODEL = Model.of(m -> {
        Dim row = m.dim("row", 300);
        Dim factor = m.dim("factor", 2);
        Expr z = m.sample("z", Normal.standard(), row, factor);
        for (String view : List.of("a", "b")) {
            Dim feature = m.dim("feature_" + view, 5);
            Expr scale = m.sample("scale_" + view, HalfCauchy.scale(1));
            Expr w = m.sample("W_" + view, Normal.meanSd(0, scale), feature, factor);
            Expr sd = m.sample("sd_" + view, LogNormal.logMeanSd(0, 0.3), feature);
            m.sample("x_" + view, Normal.meanSd(z.dot(w, factor), sd), row, feature);
        }
    });

    /** The model simulates its own data, so the truth is known. */
    static final Map<String, Tensor> TRUTH =
            MODEL.intervene("scale_a", 1).intervene("scale_b", 1).simulate(1);

    private Rotation() {}

    static Tensor truth(String site) {
        return Objects.requireNonNull(TRUTH.get(site));
    }

    static Posterior raw() {
        return Nuts.defaults().fit(MODEL.condition("x_a", truth("x_a")).condition("x_b", truth("x_b")));
    }

    static Posterior aligned(Posterior raw) {
        return Procrustes.along("factor", List.of("W_a", "W_b")).align(raw);
    }

    static Views views() {
        return Views.of(rows(truth("x_a")), rows(truth("x_b")));
    }

    private static double[][] rows(Tensor table) {
        return table.toMatrix(Shape.of(table.shape().get(0))).get2DData();
    }

    /** The distance of the first feature's two loadings from zero, which no rotation changes. */
    static double length(Tensor loadings) {
        return Math.hypot(loadings.get(0, 0), loadings.get(0, 1));
    }

    public static void main(String[] args) throws IOException {
        Views views = views();
        double[] classical = Cca.defaults().latentDimensions(2).fit(views).score(views);
        Draws bayesian = ProbabilisticCca.defaults()
                .latentDimensions(2)
                .fit(views)
                .canonicalCorrelations(views.names().get(0), views.names().get(1));
        for (int pair = 0; pair < 2; pair++) {
            System.out.printf(
                    "Correlation %d: CCA %.2f, PCCA %.2f to %.2f%n",
                    pair + 1,
                    classical[pair],
                    bayesian.quantile(0.05).get(pair),
                    bayesian.quantile(0.95).get(pair));
        }

        Posterior posterior = raw();
        Draws raw = posterior.draws("W_a");
        Draws aligned = aligned(posterior).draws("W_a");
        System.out.printf(
                "Length of a loading: true %.2f, mean of raw draws %.2f, mean of aligned draws %.2f%n",
                length(truth("W_a")), length(raw.mean()), length(aligned.mean()));
        Plots.show(
                "Rotation",
                Chart.titled("One feature's loadings")
                        .axes("on factor 1", "on factor 2")
                        .points("raw", raw.values(0, 0), raw.values(0, 1))
                        .points("aligned", aligned.values(0, 0), aligned.values(0, 1)),
                Chart.titled("Its loading on factor 1")
                        .axes("loading", "density")
                        .histogram("raw", raw.values(0, 0))
                        .histogram("aligned", aligned.values(0, 0))
                        .markX("mean of raw", raw.mean().get(0, 0)));
    }
}
