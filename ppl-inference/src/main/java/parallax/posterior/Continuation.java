package parallax.posterior;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import parallax.distribution.Markov;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Scan;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;

/** Decides whether a model of new data continues the fitted series, so that its first steps are the fitted ones. */
final class Continuation {
    /** Data that was rescaled twice differs by rounding. */
    private static final double RELATIVE_TOLERANCE = 1e-9;

    private Continuation() {}

    /** Whether {@code fresh} adds steps to a series or cells to a vector, and repeats the fitted data before them. */
    static boolean holds(Trace fitted, Trace fresh) {
        List<Site.Observed> data = fitted.sites(Site.Observed.class).stream()
                .filter(site -> fresh.has(site.name()))
                .toList();
        Set<Dim> grown = new HashSet<>();
        data.forEach(site -> grown.addAll(
                fresh.site(site.name()).shape().without(site.shape()).dims()));
        if (grown.isEmpty()) {
            return false;
        }
        grown.removeAll(findStepDims(fresh));
        fresh.sites(Site.Random.class)
                .forEach(site -> site.distribution().eventShape().forEach(grown::remove));
        return grown.isEmpty() && data.stream().allMatch(site -> repeatsData(site, fresh.site(site.name())));
    }

    /**
     * Warns of each series of {@code fresh} that does not continue the fitted one, though it looks meant to: it has no data, or only
     * some of the fitted labels.
     */
    static List<String> checkRestarts(Trace fitted, Trace fresh) {
        Map<String, Dim> fittedDims = new HashMap<>();
        fitted.sites(Site.Latent.class).forEach(site -> site.shape().forEach(dim -> fittedDims.put(dim.name(), dim)));
        List<String> warnings = new ArrayList<>();
        for (Dim dim : findStepDims(fresh)) {
            Dim old = fittedDims.get(dim.name());
            if (old == null || old.equals(dim)) {
                continue;
            }
            boolean areLabelled = old.isLabelled() && dim.isLabelled();
            boolean hasNoData = fresh.sites(Site.Observed.class).stream()
                    .allMatch(site ->
                            !site.shape().contains(dim) || site.present().isAll(0));
            if (!(areLabelled && (extendsDim(dim, old) || extendsDim(old, dim)))
                    && (hasNoData || (areLabelled && !Collections.disjoint(listLabels(dim), listLabels(old))))) {
                warnings.add(
                        "The series along \"" + dim.name() + "\" starts again from its initial state. For a forecast,"
                                + " give the fitted steps with their data first, and then the new ones.");
            }
        }
        return warnings;
    }

    static Set<String> listLabels(Dim dim) {
        return IntStream.range(0, dim.size()).mapToObj(dim::label).collect(Collectors.toSet());
    }

    /** Whether {@code dim} has the positions of {@code old} first, and then more. */
    static boolean extendsDim(Dim dim, Dim old) {
        return dim.name().equals(old.name())
                && dim.size() > old.size()
                && IntStream.range(0, old.size()).allMatch(i -> dim.label(i).equals(old.label(i)));
    }

    /** The dimensions along which a scan, a lag or a {@link Markov} distribution passes values from step to step. */
    private static Set<Dim> findStepDims(Trace trace) {
        Set<Dim> dims = new LinkedHashSet<>();
        List<Expr> parameters = new ArrayList<>();
        for (Site.Random site : trace.sites(Site.Random.class)) {
            if (site.distribution() instanceof Markov series) {
                dims.add(series.time());
            }
            site.distribution().parameters().forEach(parameter -> parameters.add(parameter.value()));
        }
        Graphs.inOrder(parameters).forEach(node -> Scan.findStepDim(node).ifPresent(dims::add));
        return dims;
    }

    private static boolean repeatsData(Site.Observed old, Site site) {
        Expr prefix = site.value();
        if (!prefix.isConstant() || !old.value().isConstant()) {
            return false;
        }
        for (Dim dim : site.shape().without(old.shape())) {
            Optional<Dim> shorter = old.shape().dims().stream()
                    .filter(other -> extendsDim(dim, other))
                    .findFirst();
            if (shorter.isEmpty()) {
                return false;
            }
            Dim spare = Indexing.spare(shorter.get(), site.shape());
            prefix = prefix.slice(dim, 0, spare).rename(spare, shorter.get());
        }
        Expr expected = old.value();
        return prefix.shape().hasSameDims(old.shape())
                && prefix.minus(expected)
                        .abs()
                        .atMost(expected.abs().max(1).times(RELATIVE_TOLERANCE))
                        .equalTo(0)
                        .onlyWhere(expected.equalTo(expected))
                        .isAll(0);
    }
}
