package parallax.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import parallax.distribution.Distribution;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Finds the NaN or infinite constant, such as a missing covariate, that makes a site's density non-finite. Many do not, as in a masked row
 * or an infinite bound, so it tries which of them must be replaced to make the density finite.
 */
final class NonFiniteConstantFinder {
    /** A non-finite cell of a constant, and the parameter of the site that uses it. */
    private record Suspect(String parameter, Expr constant, int cell) {}

    private final Site site;
    private final Supplier<Expr> buildDensity;
    private final Function<Expr, Optional<Tensor>> evaluate;
    private final List<Suspect> suspects = new ArrayList<>();

    private NonFiniteConstantFinder(
            Site site, Supplier<Expr> buildDensity, Set<Expr> exempt, Function<Expr, Optional<Tensor>> evaluate) {
        this.site = site;
        this.buildDensity = buildDensity;
        this.evaluate = evaluate;
        if (site instanceof Site.Random random) {
            random.distribution().parameters().forEach(parameter -> addSuspects(parameter.name(), parameter.value()));
            addSuspects("weight", random.scale());
        }
        if (site instanceof Site.Factor
                || (site instanceof Site.Observed && !site.value().isConstant())) {
            addSuspects("value", site.value());
        }
        suspects.removeIf(suspect -> exempt.contains(suspect.constant));
    }

    /** See {@link Trace#findNonFiniteConstant}. */
    static Optional<String> find(Trace trace, Map<Expr, Tensor> known) {
        return find(trace, known, trace.sites(), Site::logDensity);
    }

    /** See {@link Trace#findNonFiniteConstantInPrediction}. */
    static Optional<String> findInPrediction(Trace trace, Site.Observed site, Map<Expr, Tensor> known) {
        Distribution distribution = site.distribution();
        return find(
                trace,
                known,
                List.of(site),
                observed -> distribution
                        .logDensity(distribution.support().anyMember().expand(site.shape()))
                        .onlyWhere(site.mask()));
    }

    private static Optional<String> find(
            Trace trace, Map<Expr, Tensor> known, List<Site> sites, Function<Site, Expr> buildDensity) {
        RandomPoint point = new RandomPoint(trace.sites(Site.Latent.class), known);
        // An infinite covariate may spoil the density for only one sign of its coefficient.
        return Stream.of(1, -1)
                .flatMap(shift -> sites.stream()
                        .flatMap(site -> new NonFiniteConstantFinder(
                                        site,
                                        () -> buildDensity.apply(site),
                                        known.keySet(),
                                        value -> point.evaluate(value, 0, shift))
                                .describeCause().stream()))
                .findFirst();
    }

    private void addSuspects(String parameter, Expr value) {
        for (Expr node : Graphs.inOrder(List.of(value))) {
            if (node.isConstant()) {
                Tensor cells = node.value();
                IntStream.range(0, cells.size())
                        .filter(cell -> !Double.isFinite(cells.cell(cell)))
                        .forEach(cell -> suspects.add(new Suspect(parameter, node, cell)));
            }
        }
    }

    private Optional<String> describeCause() {
        Tensor replaced = suspects.isEmpty() ? null : evaluateKeeping(0).orElse(null);
        if (replaced == null) {
            return Optional.empty();
        }
        IntPredicate isSpoiled = keptCount -> evaluateKeeping(keptCount)
                .filter(kept -> IntStream.range(0, kept.size())
                        .anyMatch(cell -> Double.isFinite(replaced.cell(cell)) && !Double.isFinite(kept.cell(cell))))
                .isPresent();
        if (!isSpoiled.test(suspects.size())) {
            return Optional.empty();
        }
        int harmlessCount = 0;
        int harmfulCount = suspects.size();
        while (harmfulCount - harmlessCount > 1) {
            int middle = (harmlessCount + harmfulCount) >>> 1;
            if (isSpoiled.test(middle)) {
                harmfulCount = middle;
            } else {
                harmlessCount = middle;
            }
        }
        return Optional.of(describe(suspects.get(harmlessCount)));
    }

    /** The site's log density, with all but the first {@code keptCount} suspects replaced by an ordinary number. */
    private Optional<Tensor> evaluateKeeping(int keptCount) {
        Map<Expr, double[]> cells = new HashMap<>();
        for (Suspect suspect : suspects.subList(keptCount, suspects.size())) {
            cells.computeIfAbsent(suspect.constant, constant -> constant.value().toArray())[suspect.cell] = 0.5;
        }
        Map<Expr, Expr> replacements = new HashMap<>();
        cells.forEach((constant, values) -> replacements.put(constant, Expr.of(Tensor.wrap(constant.shape(), values))));
        Expr logDensity = buildDensity.get();
        return evaluate.apply(Graphs.substitute(logDensity, replacements))
                .map(values -> values.arranged(logDensity.shape()));
    }

    private String describe(Suspect suspect) {
        Shape shape = suspect.constant.shape();
        int[] index = shape.indexOf(suspect.cell);
        StringJoiner location = new StringJoiner(", ", " at ", "").setEmptyValue("");
        for (int axis = 0; axis < index.length; axis++) {
            location.add(shape.get(axis).name() + "=" + shape.get(axis).label(index[axis]));
        }
        return "Site \"" + site.name() + "\": its " + suspect.parameter + " uses a known value that is "
                + suspect.constant.value().cell(suspect.cell) + location + ", so its log density is not finite."
                + (suspect.constant.equals(site.value())
                        ? " That is its own missing data. Observe it inside the step of States.scan, and go on with the value that observe returns."
                        : " Give every covariate a finite value, or leave out the rows that lack one.");
    }
}
