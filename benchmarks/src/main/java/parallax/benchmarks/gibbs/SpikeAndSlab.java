package parallax.benchmarks.gibbs;

import java.util.List;
import parallax.cca.Views;
import parallax.cca.bayesian.ViewData;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.gibbs.Gibbs;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

/** The model of R's GFA package with a spike for each loading, at its default priors. */
final class SpikeAndSlab {
    private SpikeAndSlab() {}

    /** Runs on one thread, as the peer does, and for about as long. */
    static Posterior fit(Views views, int factorCount) {
        List<ViewData> data = ViewData.of(views, false);
        return Gibbs.defaults().threads(1).draws(5000).fit(Model.of(m -> {
            Dim factor = m.dim("factor", factorCount);
            Expr z = m.sample("z", Normal.standard(), data.get(0).row(), factor);
            for (ViewData view : data) {
                Expr share = m.sample(view.site("share"), Beta.shapes(1, 1), factor);
                Expr included = m.sample(view.site("included"), Bernoulli.probability(share), view.feature(), factor);
                Expr alpha = m.sample(view.site("alpha"), Gamma.shapeRate(10, 1), factor);
                Expr slab = m.sample(view.site("slab"), Normal.meanPrecision(0, alpha), view.feature(), factor);
                Expr w = m.deterministic(view.site("W"), included.times(slab));
                view.observe(
                        m, Normal.meanPrecision(z.dot(w, factor), m.sample(view.site("tau"), Gamma.shapeRate(10, 10))));
            }
        }));
    }
}
