package parallax.inference;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.BadInputException;
import parallax.Progress;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.transform.Recurrences;
import parallax.internal.structure.SiteDraws;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.RandomStreams;
import parallax.numerics.Randomness;
import parallax.posterior.DrawSource;
import parallax.posterior.Posterior;
import parallax.posterior.Run;
import parallax.rewrite.Explanation;
import parallax.tensor.Tensor;

/**
 * The engine that learns nothing: its draws come from the prior, so their {@link Posterior#predictive} draws are the prior
 * predictive, and every summary and plot of a fit works on them.
 *
 * <pre>{@code
 * Draws plausible = Prior.defaults().fit(model).predictive("y");
 * }</pre>
 */
public final class Prior implements Engine {
    /** An invalid share of 10% goes unseen for 3% of seeds. */
    private static final int CHECKED_DRAWS = 32;

    /** The warnings take draws, so they are computed only on request. */
    private record PriorRun(
            String engine, Map<String, Object> settings, Explanation explanation, Trace trace, long seed)
            implements Run {
        @Override
        public List<String> warnings() {
            List<String> warnings = new ArrayList<>();
            List<Site.Factor> factors = trace.sites(Site.Factor.class);
            if (!factors.isEmpty()) {
                warnings.add("The draws take no account of the factor " + FactorGraph.quoteNames(factors)
                        + ". If that is part of the prior, mask the data and fit with Nuts.");
            }
            UniformRandomProvider random = RandomStreams.of(seed);
            Stream.generate(() -> new Randomness(random.nextLong()))
                    .limit(CHECKED_DRAWS)
                    .flatMap(randomness -> findInvalidParameter(randomness).stream())
                    .findFirst()
                    .ifPresent(cause -> warnings.add("Some draws from the prior are invalid. " + cause));
            return warnings;
        }

        private Optional<String> findInvalidParameter(Randomness randomness) {
            Map<Expr, Tensor> known = new HashMap<>();
            // The parameters of a site inside a scan depend on sites that are not drawn yet.
            Map<Expr, Expr> pending = new HashMap<>();
            UnaryOperator<Expr> evaluate = value -> value.isConstant()
                    ? value
                    : Expr.of(Graphs.evaluate(Recurrences.resolve(List.of(value), pending), known, randomness)
                            .get(0));
            try {
                pending.putAll(SiteDraws.defineScannedData(trace));
                trace.sites(Site.Latent.class).forEach(site -> pending.putAll(SiteDraws.define(site)));
                for (Site.Random site : trace.sites(Site.Random.class)) {
                    site.checkParameters(evaluate);
                    if (site instanceof Site.Latent) {
                        known.put(site.value(), evaluate.apply(site.value()).value());
                        pending.remove(site.value());
                    }
                }
                return Optional.empty();
            } catch (BadInputException invalid) {
                return Optional.of(
                        trace.findNonFiniteConstant(known).orElse(invalid.getMessage() + Target.INVALID_VALUE_REMEDY));
            }
        }
    }

    private final int draws;
    private final long seed;

    private Prior(int draws, long seed) {
        this.draws = draws;
        this.seed = seed;
    }

    /** 1000 draws, from seed 0. */
    public static Prior defaults() {
        return new Prior(1000, 0);
    }

    /** Sets the number of draws. They are made on demand, and cost nothing until then. */
    public Prior draws(int draws) {
        if (draws < 1) {
            throw new BadInputException("draws must be at least 1, not " + draws + ".");
        }
        return new Prior(draws, seed);
    }

    /** Sets the seed. */
    public Prior seed(long seed) {
        return new Prior(draws, seed);
    }

    @Override
    public Posterior fit(Model model, Progress progress) {
        Trace trace = model.trace();
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            if (!site.scale().isAll(1)) {
                throw new BadInputException(
                        "Site \"" + site.name() + "\" has a weight on its density, so its distribution"
                                + " is not its prior. Mask the data, and fit with Nuts.");
            }
        }

        Map<String, Object> used = new TreeMap<>(Map.of("draws", draws, "seed", seed));
        DrawSource source = DrawSource.of(1, draws, seed);

        Run run = new PriorRun("Prior", Collections.unmodifiableMap(used), Explanation.NONE, trace, seed);
        // To a fit of nothing, every site is new.
        return Posterior.of(Model.of(nothing -> {}).trace(), source, Map.of(), Set.of(), run)
                .predict(model);
    }
}
