package parallax.posterior;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.Markov;
import parallax.distribution.internal.series.MissingCells;
import parallax.distribution.internal.series.Sequential;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.internal.transform.Recurrences;
import parallax.internal.local.LocalEstimate;
import parallax.internal.local.LocalPosterior;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.Plates;
import parallax.internal.structure.SiteDraws;
import parallax.model.Handler;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Matches the latent sites of a model of new data to those of the fitted one. See {@link Posterior#predict} and {@link Posterior#conditionOn}. */
final class NewData {
    /** A site's fitted value, which counts only where {@code isKnown} is 1. */
    private record Match(Expr isKnown, Expr value) {
        static final Match NONE = new Match(Expr.of(0), Expr.of(0));
    }

    private final Model model;
    private final ModelStructure structure;
    private final boolean isConditioned;
    private final boolean isContinuation;
    private final Map<String, Match> matches = new HashMap<>();
    /** The draws, given the new data, of the sites that it depends on and that have new cells. */
    private final Map<String, Expr> inferred = new HashMap<>();

    private final List<Expr> failures = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /** New cells are drawn from their priors. */
    static NewData predict(ModelStructure fitted, Map<Expr, Expr> fittedValues, Model model) {
        return new NewData(fitted, fittedValues, model, false);
    }

    /** New cells are drawn given the new data. */
    static NewData condition(ModelStructure fitted, Map<Expr, Expr> fittedValues, Model model) {
        NewData newData = new NewData(fitted, fittedValues, model, true);
        newData.infer();
        return newData;
    }

    private NewData(ModelStructure fittedStructure, Map<Expr, Expr> fittedValues, Model given, boolean isConditioned) {
        this.isConditioned = isConditioned;
        Trace fitted = fittedStructure.trace();
        model = given.inUnitsOf(fitted);
        Trace fresh = model.trace();
        structure = ModelStructure.of(fresh, fittedStructure);
        Set<Dim> fittedDims = new HashSet<>();
        fresh.sites(Site.Latent.class).stream()
                .filter(site -> fitted.has(site.name()) && !wasObserved(site, fitted))
                .forEach(site -> fittedDims.addAll(site.shape().dims()));
        isContinuation = !isConditioned && Continuation.holds(fitted, fresh);
        if (!isConditioned && !isContinuation) {
            warnings.addAll(Continuation.checkRestarts(fitted, fresh));
        }
        for (Site.Random site : isContinuation ? List.<Site.Random>of() : structure.getData()) {
            Plates plates = structure.getPlates(site);
            // The row plate decides only whether the fitted latents along an unlabelled dimension are redrawn.
            if (plates.candidates().stream().anyMatch(dim -> !dim.isLabelled() && fittedDims.contains(dim))) {
                warnings.addAll(plates.checkRows());
            }
        }
        Map<String, Dim> rows = isContinuation ? Map.of() : structure.findLocalLatents(structure.getData());
        for (Site.Latent site : fresh.sites(Site.Latent.class)) {
            if (site.distribution() instanceof MissingCells) {
                matches.put(site.name(), matchMissingCells(site, fitted, fittedValues));
                continue;
            }
            Dim row = rows.get(site.name());
            boolean alongNewRows = row != null && !canMatchRows(site, row, fitted);
            if (!alongNewRows && !fitted.has(site.name())) {
                refuseRenaming(site, fitted, fresh);
            }
            if (alongNewRows || !fitted.has(site.name()) || wasObserved(site, fitted)) {
                matches.put(site.name(), Match.NONE);
            } else {
                Expr known = Graphs.substitute(fitted.site(site.name()).value(), fittedValues);
                Match match = matchPositions(site, known);
                // Ids such as 1, 2, 3 recur from file to file, so a row that has data is inferred from it, whatever its
                // label.
                matches.put(
                        site.name(),
                        isConditioned && row != null
                                ? new Match(match.isKnown.times(findEmptyRows(row)), match.value)
                                : match);
            }
        }
    }

    /** Whether both models label the rows. Conditioning cannot keep single rows of a site whose prior ties them together. */
    private boolean canMatchRows(Site.Latent site, Dim row, Trace fitted) {
        boolean wasUnlabelled = fitted.has(site.name())
                && fitted.site(site.name()).shape().dims().stream()
                        .anyMatch(old -> old.name().equals(row.name()) && !old.isLabelled());
        return row.isLabelled()
                && !wasUnlabelled
                && !(isConditioned && site.distribution().eventShape().contains(row));
    }

    /** 1 for each row that has no observed cell. */
    private Expr findEmptyRows(Dim row) {
        Expr cellCounts = Expr.of(0);
        for (Site.Observed site : model.trace().sites(Site.Observed.class)) {
            if (site.shape().contains(row)) {
                Expr present = site.present().isConstant() ? site.present() : Expr.of(1);
                cellCounts = cellCounts.plus(present.sum(present.shape().without(row)));
            }
        }
        return cellCounts.equalTo(0);
    }

    private static boolean wasObserved(Site site, Trace fitted) {
        return fitted.has(site.name()) && fitted.site(site.name()) instanceof Site.Observed;
    }

    /** A new site is drawn from its prior, which would silently discard the fit of one that was only misspelt. */
    private static void refuseRenaming(Site.Latent site, Trace fitted, Trace fresh) {
        for (Site.Latent old : fitted.sites(Site.Latent.class)) {
            if (!fresh.has(old.name()) && old.shape().hasSameDims(site.shape())) {
                throw new BadInputException("Site \"" + site.name() + "\" was not fitted, and the fitted site \""
                        + old.name() + "\" is gone. If they are one site, give it one name; if not, declare both.");
            }
        }
    }

    /** A cell that was missing in the fitted data too keeps its draws, if it is known to be the same cell. */
    private Match matchMissingCells(Site.Latent site, Trace fitted, Map<Expr, Expr> fittedValues) {
        if (isConditioned
                || !fitted.has(site.name())
                || !(fitted.site(site.name()) instanceof Site.Latent old
                        && old.distribution() instanceof MissingCells cells)
                || !(isContinuation
                        || Stream.of(site, old)
                                .flatMap(own -> SiteDraws.getCells(own).shape().dims().stream())
                                .allMatch(Dim::isLabelled))) {
            return Match.NONE;
        }
        Match match = matchPositions(site, Graphs.substitute(cells.completed(), fittedValues));
        Expr wasPresent = matchPositions(site, cells.findPresent()).value;
        return new Match(match.isKnown.times(wasPresent.complement()), match.value);
    }

    /** Matches positions by label. In a continuation, a position without one is matched by its index. */
    private Match matchPositions(Site.Latent site, Expr fitted) {
        Shape shape = SiteDraws.getCells(site).shape();
        Expr value = fitted;
        Expr known = Expr.of(1);
        for (Dim dim : shape.without(fitted.shape())) {
            Dim old = fitted.shape().dims().stream()
                    .filter(other -> other.name().equals(dim.name()))
                    .filter(other -> isContinuation || (other.isLabelled() && dim.isLabelled()))
                    .findFirst()
                    .orElseThrow(() -> mismatch(site, fitted));
            if (site.distribution().eventShape().contains(dim)) {
                requireExtensible(site, old, dim);
            }
            Map<String, Integer> oldPositions = new HashMap<>();
            for (int i = 0; i < old.size(); i++) {
                if (oldPositions.put(old.label(i), i) != null) {
                    throw new BadInputException("Dimension \"" + dim.name() + "\" repeats the label \"" + old.label(i)
                            + "\", so new data cannot be matched to it.");
                }
            }
            Expr positions = Expr.of(Tensor.generate(Shape.of(dim), i -> oldPositions.getOrDefault(dim.label(i), -1)));
            Dim spare = Indexing.spare(old, Shape.SCALAR);
            value = value.rename(old, spare).take(spare, positions.max(0));
            known = known.times(positions.atLeast(0));
        }
        if (!value.shape().hasSameDims(shape)) {
            throw mismatch(site, fitted);
        }
        return new Match(known, value);
    }

    /** Refuses new positions of a vector or series that cannot be drawn given the fitted ones. */
    private void requireExtensible(Site.Latent site, Dim old, Dim dim) {
        Distribution distribution = site.distribution();
        String reason;
        if (isConditioned) {
            reason = "conditionOn cannot infer only part of it. Use predict";
        } else if ((distribution instanceof Markov series && series.time().equals(dim))
                || (distribution instanceof Sequential steps && steps.timeDims().contains(dim))) {
            if (Continuation.extendsDim(dim, old)) {
                return;
            }
            reason = "a forecast needs all the fitted steps first, in their order, and then the new ones";
        } else if (distribution
                .marginalLogDensity(site.value(), Expr.index(dim).equalTo(0))
                .isEmpty()) {
            reason = distribution.name() + " cannot draw some of its cells given the others";
        } else if (Continuation.listLabels(dim).containsAll(Continuation.listLabels(old))) {
            return;
        } else {
            reason = "its new cells depend on all the fitted ones. Keep every fitted label";
        }
        throw new BadInputException("Site \"" + site.name() + "\" was fitted along " + old + ", and spans " + dim
                + " for the new data, but " + reason + ".");
    }

    private void infer() {
        Trace trace = model.trace();
        if (!trace.standIns().isEmpty()) {
            throw new BadInputException("The new rows are known only by their moments, so their latents cannot be"
                    + " inferred. Pass the rows themselves.");
        }
        List<String> names = findInformedSites();
        if (names.isEmpty()) {
            return;
        }
        // The data sees the fitted value at a known label, where the site's own cell is left with only its prior.
        Map<String, Expr> placeholders = new HashMap<>();
        Map<Expr, Expr> inputs = new HashMap<>();
        for (String name : names) {
            if (!getMatch(name).isKnown.isAll(0)) {
                Expr placeholder =
                        Expr.variable("fitted " + name, trace.site(name).shape());
                placeholders.put(name, placeholder);
                inputs.put(placeholder, getMatch(name).value.expand(placeholder.shape()));
            }
        }
        ModelStructure pinned = structure;
        if (!placeholders.isEmpty()) {
            Handler pin = (site, next) -> placeholders.containsKey(site.name())
                    ? Expr.where(getMatch(site.name()).isKnown, placeholders.get(site.name()), next.apply(site))
                    : next.apply(site);
            pinned = ModelStructure.of(model.through(pin).trace(), structure);
            for (Site.Latent site : pinned.trace().sites(Site.Latent.class)) {
                inputs.put(site.value(), trace.site(site.name()).value());
            }
        }
        List<Site.Latent> locals = pinned.trace().sites(Site.Latent.class).stream()
                .filter(site -> names.contains(site.name()))
                .toList();
        LocalEstimate drawn = LocalPosterior.of(pinned, locals).draw();
        List<Expr> results = Graphs.substitute(
                Stream.concat(drawn.values().stream(), drawn.failures().stream())
                        .toList(),
                inputs);
        for (int i = 0; i < locals.size(); i++) {
            inferred.put(locals.get(i).name(), results.get(i));
        }
        failures.addAll(results.subList(locals.size(), results.size()));
    }

    /** The names of the sites with new cells on which data or a factor depends, directly or through other such sites. */
    private List<String> findInformedSites() {
        List<Site> sites = model.trace().sites();
        Set<Expr> informed = Graphs.variables(sites.stream()
                .filter(site -> !(site instanceof Site.Latent))
                .map(Site::logDensity)
                .toList());
        List<String> names = new ArrayList<>();
        for (int index = sites.size() - 1; index >= 0; index--) {
            if (sites.get(index) instanceof Site.Latent site
                    && informed.contains(site.value())
                    && !site.isPointEstimate()
                    && !getMatch(site.name()).isKnown.isAll(1)) {
                names.add(site.name());
                model.trace().parents(site).forEach(parent -> informed.add(parent.value()));
            }
        }
        return names;
    }

    private Match getMatch(String site) {
        return Objects.requireNonNull(matches.get(site));
    }

    private static BadInputException mismatch(Site site, Expr fitted) {
        return new BadInputException("Site \"" + site.name() + "\" spans " + site.shape() + " for the new data, but was"
                + " fitted over " + fitted.shape() + ". To match positions, give both dimensions labels."
                + " If they are new rows, say so with `model.rowPlate(name)`.");
    }

    /** The posterior of the new model, from the stored draws and the run of the fitted one. */
    Posterior createPosterior(DrawSource source, Run run, List<String> covariateWarnings) {
        Evaluator evaluator = new Evaluator(source, getDefinitions(), Map.of());
        List<String> allWarnings = new ArrayList<>(covariateWarnings);
        allWarnings.addAll(warnings);
        allWarnings.addAll(LocalEstimate.checkFailures(
                failures,
                source.count(),
                (values, every, visitor) -> evaluator.visit(
                        values,
                        values.stream().map(Expr::shape).toList(),
                        0,
                        source.count(),
                        every,
                        (draw, cells) -> visitor.accept(cells))));
        return new Posterior(
                new Posterior.Subject(structure, false, isConditioned || isContinuation, allWarnings),
                evaluator,
                Posterior.listQuantities(structure.trace(), getRedrawn()),
                run);
    }

    /** Each latent site's variable, and any data whose missing cells a scan reads, in terms of the fitted draws and of random ones. */
    private Map<Expr, Expr> getDefinitions() {
        Map<Expr, Expr> unresolved = new HashMap<>(SiteDraws.defineScannedData(model.trace()));
        List<Expr> variables = new ArrayList<>(unresolved.keySet());
        for (Site.Latent site : model.trace().sites(Site.Latent.class)) {
            Match match = getMatch(site.name());
            Expr drawn = inferred.get(site.name());
            if (drawn == null) {
                unresolved.putAll(SiteDraws.define(site, match.isKnown, match.value));
            } else {
                unresolved.put(
                        site.value(), match.isKnown.isAll(0) ? drawn : Expr.where(match.isKnown, match.value, drawn));
            }
            variables.add(site.value());
        }
        Iterator<Expr> values = Recurrences.resolve(variables, unresolved).iterator();
        return variables.stream().collect(Collectors.toMap(variable -> variable, variable -> values.next()));
    }

    /** The variables of the sites that have new cells. */
    private Set<Expr> getRedrawn() {
        return model.trace().sites(Site.Latent.class).stream()
                .filter(site -> !getMatch(site.name()).isKnown.isAll(1))
                .map(Site::value)
                .collect(Collectors.toSet());
    }
}
