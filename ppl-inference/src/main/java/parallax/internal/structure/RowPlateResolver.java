package parallax.internal.structure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;

/** Decides which plate of each site of data holds its rows. Each rule narrows the candidates, unless it would leave none. */
final class RowPlateResolver {
    private final List<Site.Random> data;
    private final @Nullable ModelStructure fitted;
    private final Set<String> declaredNames;
    private final FixedEffects fixedEffects;
    private final Set<String> tables = new HashSet<>();
    private final Map<Dim, Integer> dataSiteCounts = new HashMap<>();

    /** If {@code trace} is a model of new data, {@code fitted} is the structure of the model that was fitted. */
    RowPlateResolver(Trace trace, List<Site.Random> data, List<BilinearForm> forms, @Nullable ModelStructure fitted) {
        this.data = data;
        this.fitted = fitted;
        Trace declaring = fitted != null && trace.rowPlates().isEmpty() ? fitted.trace() : trace;
        declaredNames = declaring.rowPlates().stream().map(Dim::name).collect(Collectors.toSet());
        fixedEffects = new FixedEffects(trace, data);
        forms.forEach(form -> form.getData().forEach(table -> tables.add(table.name())));
        data.forEach(site -> Plates.findAll(site).forEach(dim -> dataSiteCounts.merge(dim, 1, Integer::sum)));
    }

    /** The plates of each site of data, by its name. */
    Map<String, Plates> resolve() {
        Map<Site.Random, List<Dim>> candidatesBySite = new LinkedHashMap<>();
        Set<Dim> decided = new HashSet<>();
        for (Site.Random site : data) {
            List<Dim> candidates = Plates.findAll(site).dims();
            if (candidates.size() > 1) {
                candidates = applyRules(site, candidates);
                decided.addAll(candidates.size() == 1 ? candidates : List.of());
            }
            candidatesBySite.put(site, candidates);
        }
        candidatesBySite.replaceAll((site, candidates) -> narrow(candidates, decided::contains));
        Set<Dim> defaults = new HashSet<>();
        candidatesBySite.forEach(
                (site, candidates) -> defaults.addAll(candidates.size() > 1 ? List.of(getDefault(site)) : List.of()));

        Map<String, Plates> plates = new LinkedHashMap<>();
        candidatesBySite.forEach((site, candidates) -> {
            boolean isUndecidable = candidates.size() > 1
                    && !candidates.stream().filter(defaults::contains).toList().equals(List.of(getDefault(site)));
            List<Dim> preferred = isUndecidable ? candidates : narrow(candidates, defaults::contains);
            List<Dim> dims = new ArrayList<>(Plates.findAll(site).dims());
            dims.sort(
                    Comparator.comparing((Dim dim) -> !preferred.contains(dim)).thenComparing(dim -> -dim.size()));
            plates.put(
                    site.name(),
                    new Plates(site.name(), Plates.takeFirst(dims), List.copyOf(dims), candidates, isUndecidable));
        });
        return plates;
    }

    /** Where the structure is symmetric, released programs rely on the first plate. */
    private static Dim getDefault(Site.Random site) {
        return Plates.findAll(site).get(0);
    }

    private List<Dim> applyRules(Site.Random site, List<Dim> plates) {
        List<Dim> declared = narrow(plates, dim -> declaredNames.contains(dim.name()));
        List<Dim> candidates = narrow(declared, dim -> !fixedEffects.existsAlong(dim, declared));
        Plates before = fitted == null ? null : fitted.findPlates(site.name());
        if (before != null) {
            // Only rows can change their count without labels to match them by.
            candidates = narrow(
                    candidates, dim -> !dim.isLabelled() && !before.dims().contains(dim));
            candidates = narrow(
                    candidates,
                    dim -> before.candidates().stream()
                            .anyMatch(old -> old.name().equals(dim.name())));
            candidates = narrow(candidates, dim -> !before.dims().contains(dim));
        }
        // Views share their rows. Without shared scores, it could as well be that groups share their features.
        int maxSiteCount =
                candidates.stream().mapToInt(this::countDataSites).max().orElseThrow();
        if (tables.contains(site.name()) || countDataSites(getDefault(site)) == maxSiteCount) {
            candidates = narrow(candidates, dim -> countDataSites(dim) == maxSiteCount);
        }
        List<Dim> remaining = candidates;
        candidates = narrow(remaining, dim -> !fixedEffects.isLikelyAlong(dim, remaining));
        return narrow(candidates, dim -> dim.size() > 1);
    }

    private int countDataSites(Dim dim) {
        return dataSiteCounts.getOrDefault(dim, 0);
    }

    private static List<Dim> narrow(List<Dim> candidates, Predicate<Dim> rule) {
        List<Dim> kept = candidates.stream().filter(rule).toList();
        return kept.isEmpty() ? candidates : kept;
    }
}
