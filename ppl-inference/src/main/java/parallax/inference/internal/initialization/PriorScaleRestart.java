package parallax.inference.internal.initialization;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import parallax.distribution.Noise;
import parallax.distribution.NonCentrable;
import parallax.distribution.Parameter;
import parallax.distribution.PointEstimate;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.Randomness;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.posterior.internal.FirstDraw;
import parallax.tensor.Tensor;

/**
 * Repeats a variational fit in which a point estimate began and ended as a prior scale far below the noise. The latent then
 * equals its prior, so the ELBO is flat in that scale, and every convergence test passes. From a scale as large as the noise,
 * the search reaches either the same point or a higher one.
 */
public final class PriorScaleRestart {
    /** The ELBO counts as flat where the likelihood's precision is below this fraction of the prior's. */
    private static final double MAX_FLAT_PRECISION_RATIO = 0.3;

    /** Unit steps of the unconstrained coordinate, which for a positive scale cover a factor of 1e43. */
    private static final int MAX_STEPS = 100;

    /** A latent on the real line, and a point estimate that scales its prior. */
    private record ScaledLatent(Site.Latent latent, NonCentrable prior, Site.Latent scale, PointEstimate estimate) {}

    private final ScaledLatent scaled;
    private final Map<Expr, Tensor> draw;
    private final Expr centre;
    private final Expr deviation;
    private final Expr logLikelihood;

    private PriorScaleRestart(Trace trace, ScaledLatent scaled, Map<Expr, Tensor> draw) {
        this.scaled = scaled;
        this.draw = draw;
        Site.Latent latent = scaled.latent;
        centre = scaled.prior.fromStandard(Expr.fill(0, latent.shape()));
        deviation = scaled.prior
                .fromStandard(Noise.of(latent.name(), latent.shape()).normal())
                .minus(centre);
        logLikelihood = trace.sites().stream()
                .filter(site -> !site.equals(latent))
                .map(site -> site.logDensity().sum())
                .filter(density -> Graphs.variables(List.of(density)).contains(latent.value()))
                .reduce(Expr.of(0), Expr::plus);
    }

    /** Runs a variational engine, and again if a scale needs it. Returns the fit with the higher ELBO. */
    public static Posterior fit(Settings settings, Function<Settings, Posterior> engine) {
        Posterior first = engine.apply(settings);
        List<ScaledLatent> candidates = findScaledLatents(first.trace());
        if (candidates.isEmpty()) {
            return first;
        }
        Map<String, Tensor> given = settings.get(Setting.INIT_STRATEGY).values();
        Map<String, Tensor> starts = new HashMap<>(given);
        Map<Expr, Tensor> draw = FirstDraw.read(first);
        for (ScaledLatent scaled : candidates) {
            String name = scaled.scale.name();
            new PriorScaleRestart(first.trace(), scaled, draw)
                    .findStart(given.getOrDefault(
                            name, scaled.estimate.initialValue().value()))
                    .ifPresent(start -> starts.put(name, start));
        }
        if (starts.equals(given)) {
            return first;
        }
        Posterior second = engine.apply(settings.withInitialValues(starts));
        return ((VariationalRun) second.run()).elbo() > ((VariationalRun) first.run()).elbo() ? second : first;
    }

    private static List<ScaledLatent> findScaledLatents(Trace trace) {
        List<Site.Latent> latents = trace.sites(Site.Latent.class);
        List<Site.Latent> estimates =
                latents.stream().filter(Site.Latent::isPointEstimate).toList();
        List<ScaledLatent> found = new ArrayList<>();
        for (Site.Latent latent : estimates.isEmpty() ? List.<Site.Latent>of() : latents) {
            if (latent.distribution() instanceof NonCentrable prior
                    && prior.support().equals(Support.real())) {
                Set<Expr> inScales = Graphs.variables(ModelStructure.findScales(latent).stream()
                        .map(Parameter::value)
                        .toList());
                estimates.stream()
                        .filter(scale -> inScales.contains(scale.value()))
                        .forEach(scale -> found.add(
                                new ScaledLatent(latent, prior, scale, (PointEstimate) scale.distribution())));
            }
        }
        return found;
    }

    /** The value at which the prior is as wide as the likelihood, if it is far narrower at {@code initial} and as fitted. */
    private Optional<Tensor> findStart(Tensor initial) {
        Tensor fitted = Objects.requireNonNull(draw.get(scaled.scale.value()));
        if (!(computePrecisionRatio(initial) < MAX_FLAT_PRECISION_RATIO
                && computePrecisionRatio(fitted) < MAX_FLAT_PRECISION_RATIO)) {
            return Optional.empty();
        }
        // A precision or a rate widens the prior as it falls.
        int direction = computeWidth(shift(fitted, 1)) > computeWidth(fitted) ? 1 : -1;
        return IntStream.rangeClosed(1, MAX_STEPS)
                .mapToObj(steps -> shift(fitted, direction * steps))
                .takeWhile(value -> PointEstimate.isInterior(scaled.estimate.support(), Expr.of(value)))
                .filter(value -> computePrecisionRatio(value) >= 1)
                .findFirst();
    }

    private Tensor shift(Tensor value, int steps) {
        Support.Continuous support = scaled.estimate.support();
        return support.constrain(support.unconstrain(Expr.of(value)).plus(steps))
                .value()
                .value();
    }

    /** The second difference of the log-likelihood along a draw from the prior, for each cell of the latent. */
    private double computePrecisionRatio(Tensor scale) {
        Expr step = Expr.of(evaluate(deviation, scaled.scale, scale));
        Expr middle = Expr.of(evaluate(centre, scaled.scale, scale));
        ToDoubleFunction<Expr> evaluateAt =
                value -> evaluate(logLikelihood, scaled.latent, value.value()).get();
        return Math.abs(evaluateAt.applyAsDouble(middle.plus(step))
                        + evaluateAt.applyAsDouble(middle.minus(step))
                        - 2 * evaluateAt.applyAsDouble(middle))
                / scaled.latent.shape().cells();
    }

    private double computeWidth(Tensor scale) {
        return evaluate(deviation.square().sum(), scaled.scale, scale).get();
    }

    /** A value in the draw, with one site replaced. */
    private Tensor evaluate(Expr value, Site.Latent site, Tensor replacement) {
        Map<Expr, Tensor> point = new HashMap<>(draw);
        point.put(site.value(), replacement);
        return Graphs.evaluate(List.of(value), point, new Randomness(0)).get(0);
    }
}
