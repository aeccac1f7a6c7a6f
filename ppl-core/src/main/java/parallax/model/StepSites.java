package parallax.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.Markov;
import parallax.distribution.Support;
import parallax.distribution.internal.series.MissingCells;
import parallax.distribution.internal.series.Sequential;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.ScanScope;
import parallax.tensor.Shape;

/** Prepares the sites that step functions declare, which run several times: see {@link ScanScope}. */
final class StepSites {
    /** The latest form of each latent. Every run must give the model the same variable for it. */
    private final Map<String, Site.Latent> latents = new HashMap<>();

    private final Map<String, MissingCells> missingCells = new HashMap<>();
    private final Map<String, Shape> timeDims = new HashMap<>();

    /** Passes the site to {@code record} unless the run is provisional, and returns the value that the model goes on with. */
    Expr declare(Site site, Consumer<Site> record) {
        ScanScope.registerSite();
        timeDims.put(site.name(), ScanScope.getTimeDims());
        Site declared = site instanceof Site.Latent latent ? reuseVariable(latent) : site;
        Site.Latent imputed = site instanceof Site.Observed observed ? declareMissingCells(observed) : null;
        if (!ScanScope.isProvisional()) {
            if (imputed != null) {
                record.accept(imputed);
            }
            record.accept(declared);
        }
        return imputed != null && imputed.distribution() instanceof MissingCells cells
                ? cells.completed()
                : declared.value();
    }

    private Site.Latent reuseVariable(Site.Latent site) {
        return latents.merge(
                site.name(),
                site,
                (old, fresh) -> old.shape().hasSameDims(fresh.shape())
                        ? new Site.Latent(
                                old.name(), old.shape(), old.value(), fresh.distribution(), fresh.scale(), fresh.mask())
                        : fresh);
    }

    private Site.@Nullable Latent declareMissingCells(Site.Observed site) {
        if (!site.shape().containsAll(ScanScope.getTimeDims())) {
            throw new BadInputException("Site \"" + site.name() + "\" is inside a scan, so its data must span "
                    + ScanScope.getTimeDims() + ", but it spans " + site.shape() + ".");
        } else if (Handlers.presentIn(site.value()).isAll(1)) {
            return null;
        }
        MissingCells old = missingCells.get(site.name());
        MissingCells cells =
                old != null && old.data().shape().hasSameDims(site.value().shape())
                        ? old.withStep(site.distribution())
                        : MissingCells.create(site.name(), site.distribution(), site.value());
        missingCells.put(site.name(), cells);
        return createSite(cells);
    }

    private static Site.Latent createSite(MissingCells cells) {
        return new Site.Latent(cells.value().op().name(), cells.value().shape(), cells.value(), cells, Expr.of(1));
    }

    /** The site; or, for a {@link Markov} series that has no density for the cells that are present, the sites that a scan would declare. */
    static List<Site> splitIntoSteps(Site site) {
        if (!(site instanceof Site.Observed data && data.distribution() instanceof Markov series)
                || !data.shape().containsAll(series.eventShape())
                || SiteDensity.findPartialEvents(data).isAll(0)
                || series.marginalLogDensity(Expr.variable(data.name(), data.shape()), data.present())
                        .isPresent()) {
            return List.of(site);
        }
        List<Site> sites = new ArrayList<>();
        Distribution step = series.givenPrevious(data.value());
        if (!Handlers.presentIn(data.value()).isAll(1)) {
            MissingCells cells = MissingCells.create(data.name(), step, data.value());
            step = series.givenPrevious(cells.completed());
            sites.add(createSite(cells.withStep(step)));
        }
        sites.add(data.withDistribution(step));
        return sites;
    }

    /**
     * The recorded sites, each after those that it depends on unless they form a cycle. A latent that depends on itself or on a later
     * site becomes {@link Sequential}, and missing cells that nothing reads are dropped.
     */
    Map<String, Site> finish(Map<String, Site> recorded) {
        if (timeDims.isEmpty()) {
            return recorded;
        }
        for (String name : timeDims.keySet()) {
            if (!recorded.containsKey(name)) {
                throw new BadInputException(
                        "Site \"" + name + "\" is inside a scan, and was not declared each time that"
                                + " the step function ran. The function runs several times, and must declare the same sites in each.");
            }
        }
        Map<Expr, String> names = new HashMap<>();
        recorded.values().stream()
                .filter(Site.Latent.class::isInstance)
                .forEach(site -> names.put(site.value(), site.name()));
        Map<String, Set<Expr>> inputs = new HashMap<>();
        Set<Expr> used = new HashSet<>();
        for (Site site : recorded.values()) {
            Set<Expr> variables = findInputs(site);
            variables.retainAll(names.keySet());
            inputs.put(site.name(), variables);
            used.addAll(isImputed(site) ? Set.of() : variables);
        }
        Function<Expr, List<Expr>> getParents =
                variable -> List.copyOf(Objects.requireNonNull(inputs.get(names.get(variable))));
        Map<String, Site> ordered = new LinkedHashMap<>();
        Set<Expr> declared = new HashSet<>();
        for (Site site : recorded.values()) {
            if (isImputed(site) && !used.contains(site.value())) {
                continue;
            }
            Collection<Expr> roots = site instanceof Site.Latent
                    ? List.of(site.value())
                    : Objects.requireNonNull(inputs.get(site.name()));
            for (Expr variable :
                    Graphs.inOrder(roots, node -> declared.contains(node) ? List.of() : getParents.apply(node))) {
                if (!declared.contains(variable)) {
                    Site.Latent latent = (Site.Latent) Objects.requireNonNull(recorded.get(names.get(variable)));
                    Set<Expr> later = new HashSet<>(getParents.apply(variable));
                    later.removeAll(declared);
                    ordered.put(latent.name(), later.isEmpty() ? latent : tieSteps(latent, later));
                    declared.add(variable);
                }
            }
            ordered.putIfAbsent(site.name(), site);
        }
        return ordered;
    }

    private static boolean isImputed(Site site) {
        return site instanceof Site.Latent latent && latent.distribution() instanceof MissingCells;
    }

    private static Set<Expr> findInputs(Site site) {
        List<Expr> roots = new ArrayList<>(site instanceof Site.Latent ? List.of() : List.of(site.value()));
        if (site instanceof Site.Random random) {
            Expr x = Expr.variable(site.name(), site.shape());
            roots.addAll(List.of(
                    random.distribution().logDensity(x),
                    random.distribution().support().contains(x),
                    random.scale()));
            random.distribution().parameters().forEach(parameter -> roots.add(parameter.value()));
        }
        return Graphs.variables(roots);
    }

    /** @param later the variables that the site depends on, and that do not precede it */
    private Site.Latent tieSteps(Site.Latent site, Set<Expr> later) {
        if (site.distribution().support() instanceof Support.Continuous support
                && !Collections.disjoint(Graphs.variables(List.of(support.anyMember())), later)) {
            throw new BadInputException("Site \"" + site.name() + "\": its bounds depend on the state of a scan, which"
                    + " depends on the site. Sample an innovation with fixed bounds, and compute the state from it.");
        } else if (isImputed(site)) {
            return site;
        }
        Shape dims = Objects.requireNonNull(timeDims.get(site.name()));
        if (!site.scale().shape().sharedWith(dims).isScalar()) {
            throw new BadInputException(
                    "Site \"" + site.name() + "\": each of its steps depends on earlier ones, so its"
                            + " weight must be one number per " + dims + ".");
        }
        return new Site.Latent(
                site.name(),
                site.shape(),
                site.value(),
                new Sequential(site.distribution(), site.value(), dims),
                site.scale(),
                site.mask());
    }
}
