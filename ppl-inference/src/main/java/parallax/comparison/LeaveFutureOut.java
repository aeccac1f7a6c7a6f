package parallax.comparison;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.BadInputException;
import parallax.comparison.internal.ParetoSmoothing;
import parallax.distribution.Markov;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.Engine;
import parallax.internal.local.PointwiseLikelihood;
import parallax.model.Model;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * One-step-ahead cross-validation by PSIS-LFO (Bürkner, Gabry and Vehtari 2020). A fit to the steps before some index is reweighted
 * by each step that follows, until the weights' Pareto k calls for a new fit.
 */
final class LeaveFutureOut {
    /** With fewer, the Monte Carlo error of a step's log score is over 0.3. */
    private static final int MIN_EFFECTIVE_DRAWS = 10;

    private final Engine engine;
    private final Model model;
    private final Dim time;
    private final PointwiseLikelihood.Steps steps;
    private final List<RowScore> scores = new ArrayList<>();
    private final List<String> labels = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<String> unreliableSteps = new ArrayList<>();
    private int drawCount;

    LeaveFutureOut(Engine engine, Model given, String timeName) {
        this.engine = engine;
        time = given.trace().sites(Site.Observed.class).stream()
                .flatMap(site -> site.shape().dims().stream())
                .filter(dim -> dim.name().equals(timeName))
                .findFirst()
                .orElseThrow(() -> new BadInputException("No observed site spans a dimension \"" + timeName + "\"."));
        model = given.through((site, next) -> next.apply(splitIntoSteps(site)));
        steps = PointwiseLikelihood.ofSteps(model.trace(), time);
    }

    /** A complete Markov series is data with a row for each step. */
    private Site splitIntoSteps(Site site) {
        return site instanceof Site.Observed data
                        && data.distribution() instanceof Markov series
                        && series.time().equals(time)
                        && data.present().isAll(1)
                ? data.withDistribution(series.givenPrevious(data.value()))
                : site;
    }

    Elpd score(int firstStep) {
        int end = Arrays.stream(steps.observed()).max().orElse(-1) + 1;
        if (firstStep < 1 || firstStep >= end) {
            throw new BadInputException("firstStep must be from 1 to " + (end - 1) + ", the index of the last observed"
                    + " step along \"" + time.name() + "\", not " + firstStep + ".");
        }
        for (int step = firstStep; step < end; ) {
            step = scoreWithOneFit(step, end);
        }
        if (!unreliableSteps.isEmpty()) {
            warnings.add(unreliableSteps.size() + " of " + scores.size()
                    + " steps rest on few draws even after a refit," + " the first being [" + unreliableSteps.get(0)
                    + "], so the estimate is probably too low. Take more draws.");
        }
        return new Elpd(
                Elpd.Method.LFO,
                Shape.of(Dim.of(time.name(), labels)),
                scores,
                drawCount,
                List.copyOf(warnings),
                Scoring.computeFingerprint(model.trace()),
                Set.of());
    }

    /** Fits the steps before {@code first}, scores as many as that fit allows, and returns the index of the next. */
    private int scoreWithOneFit(int first, int end) {
        Expr isPast = Expr.index(time).lessThan(first);
        Model past = model;
        for (Site.Observed site : model.trace().sites(Site.Observed.class)) {
            past = site.shape().contains(time) ? past.mask(site.name(), isPast) : past;
        }
        Posterior fit = engine.fit(past);
        drawCount = fit.drawCount();
        if (!fit.warnings().isEmpty()) {
            warnings.add("A fit has warnings of its own, and LFO is no better than its draws.");
        }
        Map<Expr, Expr> variables = new HashMap<>();
        model.trace().sites(Site.Latent.class).forEach(site -> variables.put(site.value(), fit.site(site.name())));
        Expr logLikelihood = Graphs.substitute(steps.logLikelihood(), variables);

        double[] logRatios = new double[drawCount];
        double[] logWeights = new double[drawCount];
        Arrays.fill(logWeights, -Math.log(drawCount));
        double paretoK = 0;
        int windowSize = Math.max(1, Scoring.CELLS_AT_ONCE / drawCount);
        int scoredBefore = scores.size();
        for (int start = first; start < end; start += windowSize) {
            Dim window = Dim.of("window of steps", Math.min(windowSize, end - start));
            Draws draws = fit.draws(logLikelihood.slice(time, start, window));
            for (int step = start; step < start + window.size(); step++) {
                if (Arrays.binarySearch(steps.observed(), step) < 0) {
                    continue;
                }
                double[] values = draws.cell(step - start);
                Vectors.addScaled(1, values, logWeights);
                addScore(step, Vectors.logSumExp(logWeights), paretoK);
                Vectors.addScaled(1, values, logRatios);
                ParetoSmoothing smoothed = ParetoSmoothing.of(logRatios, 1);
                logWeights = smoothed.logWeights();
                paretoK = smoothed.k();
                if (paretoK > ParetoSmoothing.limit(drawCount)) {
                    if (scores.size() == scoredBefore + 1 && countEffectiveDraws(logWeights) < MIN_EFFECTIVE_DRAWS) {
                        unreliableSteps.add(time.label(step));
                    }
                    return step + 1;
                }
            }
        }
        return end;
    }

    private static double countEffectiveDraws(double[] logWeights) {
        return 1 / Arrays.stream(logWeights).map(log -> Math.exp(2 * log)).sum();
    }

    private void addScore(int step, double elpd, double paretoK) {
        if (!Double.isFinite(elpd)) {
            throw new BadInputException("The log-likelihood of step [" + time.label(step) + "] is not finite, so LFO"
                    + " cannot score it. Is it impossible given the steps before it?");
        }
        scores.add(new RowScore(elpd, 0, paretoK, Double.NaN));
        labels.add(time.label(step));
    }
}
