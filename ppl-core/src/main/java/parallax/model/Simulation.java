package parallax.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.transform.Recurrences;
import parallax.numerics.Randomness;
import parallax.tensor.Tensor;

/** Draws every site from the prior. As a handler, it replaces the data with placeholders, so that later sites follow the draws. */
final class Simulation implements Handler {
    private final Map<String, Expr> placeholders = new HashMap<>();

    @Override
    public Expr handle(Site site, Function<Site, Expr> next) {
        Expr value = next.apply(site);
        return site instanceof Site.Observed
                ? placeholders.computeIfAbsent(
                        site.name(),
                        name -> Expr.variable(
                                name, site.shape().with(site.value().shape())))
                : value;
    }

    /** One draw of each site of a trace that was recorded through this handler. */
    Map<String, Tensor> draw(Trace trace, long seed) {
        Map<Expr, Expr> draws = new HashMap<>();
        trace.sites(Site.Random.class).forEach(site -> draws.put(valueOf(site), site.draw()));
        List<Expr> outputs = new ArrayList<>();
        for (Site site : trace.sites()) {
            outputs.add(valueOf(site));
            outputs.add(
                    site instanceof Site.Random random
                            ? SiteDensity.parameterGuards(random.distribution())
                            : Expr.of(0));
        }
        Iterator<Tensor> results = Graphs.evaluate(Recurrences.resolve(outputs, draws), Map.of(), new Randomness(seed))
                .iterator();
        Map<String, Tensor> byName = new LinkedHashMap<>();
        Map<Expr, Expr> known = new HashMap<>();
        List<Site.Random> invalidSites = new ArrayList<>();
        for (Site site : trace.sites()) {
            Tensor value = results.next().arranged(site.shape());
            boolean hasInvalidParameter = results.next().find(guard -> guard != 0) >= 0;
            byName.put(site.name(), value);
            if (site instanceof Site.Random random) {
                known.put(valueOf(site), Expr.of(value));
                if (hasInvalidParameter) {
                    invalidSites.add(random);
                }
            }
        }
        invalidSites.forEach(site -> SiteChecks.checkParameters(site, unknown -> Graphs.substitute(unknown, known)));
        return Collections.unmodifiableMap(byName);
    }

    private Expr valueOf(Site site) {
        return placeholders.getOrDefault(site.name(), site.value());
    }
}
