package parallax.benchmarks.ablation;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import parallax.distribution.Integers;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.Site;
import parallax.posterior.Posterior;

/**
 * A model, with the quantities that are scored.
 *
 * @param reference a model that is easy to fit, in which those quantities have the same posterior
 */
record Workload(String name, Model model, Model reference, Function<Posterior, List<Expr>> selectQuantities) {
    /** Scores every continuous latent site. A hidden state can be constant in a reference, and so have no sd to judge it by. */
    static Workload of(String name, Model model) {
        List<String> sites = model.trace().sites(Site.Latent.class).stream()
                .filter(site -> !(site.distribution().support() instanceof Integers))
                .map(Site::name)
                .toList();
        return of(name, model, model, sites.toArray(new String[0]));
    }

    static Workload of(String name, Model model, Model reference, String... sites) {
        return new Workload(
                name,
                model,
                reference,
                fit -> List.of(sites).stream().map(fit::site).toList());
    }

    /** Scores each feature's sum of squared loadings, which no rotation changes. */
    static Workload ofFactors(String name, Model model) {
        return new Workload(
                name,
                model,
                model,
                fit -> Stream.of("W_left", "W_right")
                        .map(fit::site)
                        .map(w -> w.square().sum(w.shape().get(1)))
                        .toList());
    }
}
