package parallax.posterior;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.internal.transform.Recurrences;
import parallax.internal.local.LocalPosterior;
import parallax.internal.local.PointwiseLikelihood;
import parallax.internal.serialization.GraphReader;
import parallax.internal.serialization.GraphWriter;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.SiteDraws;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.internal.archive.ModelState;
import parallax.rewrite.Explanation;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The immutable result of a fit, by any engine. Draws of sites, and of any expression over {@link #site sites}, are
 * computed when asked for, and are the same each time.
 */
public final class Posterior {
    /** A site that a rewrite removed is listed by default only up to this size, as it may have cells for every row. */
    private static final int LARGEST_RESTORED = 500;

    /** A summary holds about this many numbers at a time, or one site if that is larger. */
    private static final int CELLS_AT_ONCE = 1 << 22;

    /** The mean and variance of each cell of a site, as known numbers. */
    public record Exact(Expr mean, Expr variance) {}

    record Quantity(Expr value, Shape shape, boolean listed) {}

    /** What the draws are applied to: the fitted model, or a model of new data with the warnings of matching it. */
    record Subject(ModelStructure structure, boolean fitted, boolean conditioned, List<String> warnings) {}

    private final Subject subject;
    private final Evaluator evaluator;
    private final Map<String, Quantity> quantities;
    private final Run run;
    private final BlockDraws blockDraws;
    private @Nullable List<Summary.Row> listedRows;
    private @Nullable SharedDraws sharedLogLikelihood;

    Posterior(Subject subject, Evaluator evaluator, Map<String, Quantity> quantities, Run run) {
        this.subject = subject;
        this.evaluator = evaluator;
        this.quantities = quantities;
        this.run = run;
        blockDraws = new BlockDraws(evaluator, quantities.values());
    }

    /**
     * Assembles an engine's result.
     *
     * @param definitions each latent site's variable in terms of the source's variables and of random draws
     * @param restored the variables of sites that are drawn on demand and may be large, such as per-row latents
     */
    public static Posterior of(
            Trace trace, DrawSource source, Map<Expr, Expr> definitions, Set<Expr> restored, Run run) {
        Map<Expr, Expr> scanned = SiteDraws.defineScannedData(trace);
        Map<Expr, Expr> all = new HashMap<>(definitions);
        List<Expr> data = List.copyOf(scanned.keySet());
        Iterator<Expr> completed = Graphs.substitute(Recurrences.resolve(data, scanned), definitions)
                .iterator();
        data.forEach(cells -> all.put(cells, completed.next()));
        return new Posterior(
                new Subject(ModelStructure.of(trace), true, false, List.of()),
                new Evaluator(source, all, Map.of()),
                listQuantities(trace, restored),
                run);
    }

    static Map<String, Quantity> listQuantities(Trace trace, Set<Expr> restored) {
        List<Site> sites = trace.sites().stream()
                .filter(site -> site instanceof Site.Latent || site instanceof Site.Deterministic)
                .toList();
        Set<Expr> onDemand = Graphs.dependents(sites.stream().map(Site::value).toList(), restored);
        Map<String, Quantity> quantities = new LinkedHashMap<>();
        for (Site site : sites) {
            boolean listed = !onDemand.contains(site.value()) || site.shape().cells() <= LARGEST_RESTORED;
            quantities.put(site.name(), new Quantity(site.value(), site.shape(), listed));
        }
        return quantities;
    }

    /** This posterior, in which these sites' variables have their means and variances given instead of estimated. */
    public Posterior knowing(Map<Expr, Exact> moments) {
        return new Posterior(subject, evaluator.withExactMoments(moments), quantities, run);
    }

    /** The trace of the model that was fitted. */
    public Trace trace() {
        return subject.structure().trace();
    }

    /** Whether the draws have learnt from the data of {@link #trace}. Those of a prior, and the global sites of {@link #predict} and {@link #conditionOn}, have not. */
    public boolean hasSeenItsData() {
        return subject.fitted();
    }

    /** The engine's record of the fit. */
    public Run run() {
        return run;
    }

    /** Which rewrites applied, and why the others did not. */
    public Explanation explain() {
        return run.explanation();
    }

    /** The number of chains. Independent draws count as one chain. */
    public int chains() {
        return evaluator.source().chains();
    }

    /** The number of draws in all chains together. */
    public int drawCount() {
        return evaluator.source().count();
    }

    /** The quantities that summaries and exports list: all latent and deterministic sites but large per-row ones. */
    public List<String> names() {
        return quantities.keySet().stream()
                .filter(name -> quantity(name).listed())
                .toList();
    }

    /** The dimensions of a quantity. */
    public Shape shape(String name) {
        return quantity(name).shape();
    }

    /** A quantity as an expression, from which to build others for {@link #draws(Expr)} and {@link #mean(Expr)}. */
    public Expr site(String name) {
        return quantity(name).value();
    }

    /** The draws of a site. */
    public Draws draws(String name) {
        return blockDraws
                .find(quantity(name))
                .orElseGet(() -> collect(List.of(quantity(name))).get(0));
    }

    /** The draws of an expression over sites. */
    public Draws draws(Expr value) {
        return draws(value, value.shape());
    }

    /** The draws of an expression over sites, with its dimensions in the given order. */
    public Draws draws(Expr value, Shape layout) {
        return collect(List.of(new Quantity(value, layout, false))).get(0);
    }

    /** The posterior mean of a site. No draws are stored on the way. */
    public Tensor mean(String name) {
        return mean(site(name)).arranged(shape(name));
    }

    /** The posterior mean of an expression over sites. No draws are stored on the way. */
    public Tensor mean(Expr value) {
        return evaluator.mean(value);
    }

    /** The posterior variance of a site. No draws are stored on the way. */
    public Tensor variance(String name) {
        return variance(site(name)).arranged(shape(name));
    }

    /** The posterior variance of an expression over sites. No draws are stored on the way. */
    public Tensor variance(Expr value) {
        return evaluator.variance(value);
    }

    /** Passes each draw of some expressions over sites to a visitor in turn, each in the order of its layout. */
    public void forEachDraw(List<Expr> values, List<Shape> layouts, DrawSource.Visitor visitor) {
        forEachDraw(values, layouts, 1, visitor);
    }

    /** Does the same for the first draw and then for every so many, and computes nothing for the others. */
    public void forEachDraw(List<Expr> values, List<Shape> layouts, int every, DrawSource.Visitor visitor) {
        if (every < 1) {
            throw new BadInputException("The step between draws must be at least 1, not " + every + ".");
        }
        evaluator.visit(values, layouts, 0, drawCount(), every, visitor);
    }

    void forEachDrawOfChain(int chain, List<Expr> values, List<Shape> layouts, DrawSource.Visitor visitor) {
        int length = drawCount() / chains();
        evaluator.visit(values, layouts, chain * length, (chain + 1) * length, 1, visitor);
    }

    /**
     * Replicates of an observed site in the data's units, one for each draw. They fill its missing cells too. Where data feeds a
     * scan, each step is drawn given the data before it, and a missing cell has the value that was fed forward.
     */
    public Draws predictive(String name) {
        if (!(trace().site(name) instanceof Site.Observed site)) {
            throw new BadInputException("Site \"" + name + "\" is not observed, so ask for its draws instead.");
        }
        Expr replicate = site.draw();
        Evaluator withData = evaluator;
        Optional<Expr> completed = SiteDraws.findCompletedData(trace(), site);
        if (evaluator.definitions().containsKey(site.value())) {
            // Arithmetic on the data itself would be carried out at once, with its NaN.
            completed = Optional.of(Expr.variable(name, site.shape()));
            withData = evaluator.withAlias(completed.get(), site.value());
        }
        if (completed.isPresent()) {
            replicate = Expr.where(site.value().equalTo(site.value()), replicate, completed.get());
        } else if (subject.conditioned()
                && !site.present().isAll(1)
                && !site.distribution().eventShape().isScalar()) {
            Expr imputed = SiteDraws.drawMissingCells(site, Noise.of(name + " given its other cells", site.shape()));
            replicate = Expr.where(site.present(), replicate, imputed);
        }
        replicate = CovariateCheck.propagateNaN(trace(), site, replicate);
        return withData.collect(List.of(trace().units(name).toData(replicate)), List.of(site.shape()))
                .get(0);
    }

    /**
     * These draws in the same model applied to new data, which may have another number of rows. Ask the result for
     * {@link #predictive} draws or for its {@link #logLikelihood}.
     *
     * <p>Sites are matched by name. Along a labelled dimension a position keeps its draws if its label is known, and is
     * drawn from its prior if not. Unlabelled rows are all taken to be new. Nothing is learnt from the new data.
     *
     * <p>A longer series that repeats the fitted data is a forecast: the fitted steps keep their draws, and the later ones follow on.
     */
    public Posterior predict(Model model) {
        // The prior is a prediction from a fit of nothing, and has warnings of its own.
        List<String> warnings = trace().sites().isEmpty() ? List.of() : CovariateCheck.check(model.trace());
        return NewData.predict(subject.structure(), evaluator.definitions(), model)
                .createPosterior(evaluator.source(), run, warnings);
    }

    /**
     * These draws in the same model applied to new data, as for {@link #predict}, but with the latents of new rows and new labels
     * inferred from that data, once for each draw. Global sites and known labels keep their draws,
     * except that a row with any observed cell is always inferred from it. The missing cells of
     * {@link #predictive} are then imputations. {@link #warnings} names any rows whose latents are unreliable.
     */
    public Posterior conditionOn(Model model) {
        List<String> warnings = CovariateCheck.check(model.trace());
        return NewData.condition(subject.structure(), evaluator.definitions(), model)
                .createPosterior(evaluator.source(), run, warnings);
    }

    /**
     * The log-likelihood of each row of data, with its own latents integrated out. Sites that share
     * their {@linkplain Model#rowPlate rows} are added up; other sites follow on. A row with nothing observed is left out.
     * Fitted data that is one multivariate normal vector has a row for each cell, given the other cells.
     */
    public Draws logLikelihood() {
        Expr byRow = logLikelihoodByRow();
        boolean isWorthKeeping =
                byRow.shape().cells() * drawCount() <= CELLS_AT_ONCE && LocalPosterior.isIterative(List.of(byRow));
        Draws kept = isWorthKeeping ? shareLogLikelihood(byRow).get() : null;
        return kept == null ? draws(byRow) : kept;
    }

    /** LOO and the export of draws both need it, and where it takes importance sampling it costs as much as the fit. */
    private synchronized SharedDraws shareLogLikelihood(Expr byRow) {
        if (sharedLogLikelihood == null) {
            sharedLogLikelihood = new SharedDraws(evaluator, byRow);
        }
        return sharedLogLikelihood;
    }

    /** The {@link #logLikelihood} as an expression over sites, for when its draws are too many to hold at once. */
    public Expr logLikelihoodByRow() {
        return PointwiseLikelihood.of(subject.structure(), subject.fitted())
                .values()
                .get(0);
    }

    /** The table of every listed quantity. */
    public Summary summary() {
        List<String> log = new ArrayList<>(warnings());
        quantities.forEach((name, quantity) -> {
            if (!quantity.listed()) {
                log.add("\"" + name + "\" " + quantity.shape() + " is left out; ask for it by name.");
            }
        });
        return new Summary(listedRows(), log);
    }

    /** The table of the named quantities. */
    public Summary summary(String name, String... more) {
        return new Summary(
                rows(Stream.concat(Stream.of(name), Arrays.stream(more)).toList()), warnings());
    }

    /** The worst convergence figures of a run of Markov chains. */
    public Diagnostics diagnostics() {
        if (run instanceof ChainRun chains) {
            return Diagnostics.of(chains, listedRows());
        }
        throw new BadInputException(run.engine() + " runs no chains to diagnose. See warnings() and run() instead.");
    }

    /** Every sign that the fit should not be trusted, in plain words and with what to try. Empty if all is well. */
    public List<String> warnings() {
        List<String> ofChains = run instanceof ChainRun ? diagnostics().warnings() : List.of();
        return Stream.of(run.warnings(), ofChains, subject.warnings())
                .flatMap(List::stream)
                .toList();
    }

    /** The posterior that lists an expression over sites under a name, in place of any quantity of that name. */
    public Posterior reporting(String name, Expr value) {
        Quantity old = quantities.get(name);
        boolean sameDims = old != null && old.shape().hasSameDims(value.shape());
        Map<String, Quantity> changed = new LinkedHashMap<>(quantities);
        changed.put(
                name,
                old != null && sameDims
                        ? new Quantity(value, old.shape(), old.listed())
                        : new Quantity(value, value.shape(), true));
        return new Posterior(subject, evaluator, changed, run);
    }

    /** The posterior that lists only these quantities. The others can still be asked for by name. */
    public Posterior listing(Collection<String> names) {
        Map<String, Quantity> changed = new LinkedHashMap<>();
        names.forEach(name -> changed.put(name, new Quantity(site(name), shape(name), true)));
        quantities.forEach(
                (name, quantity) -> changed.putIfAbsent(name, new Quantity(quantity.value(), quantity.shape(), false)));
        return new Posterior(subject, evaluator, changed, run);
    }

    /**
     * The posterior in which each draw is moved by a symmetry of the model, as post-processing does.
     *
     * @param move a variable that stands for the move
     * @param byDraw its value for each draw; the arrays are taken over
     * @param moved the new value of some latent sites' variables, in terms of {@code move} and the old values
     */
    public Posterior moving(Expr move, double[][] byDraw, Map<Expr, Expr> moved) {
        return new Posterior(subject, evaluator.transformDraws(move, byDraw, moved), quantities, run);
    }

    /** For {@code PosteriorFile}: all but the run as plain values, with the graphs in {@code graph}. */
    public ModelState toState(GraphWriter graph) {
        return PosteriorCodec.write(subject, evaluator, quantities, graph);
    }

    /** For {@code PosteriorFile}: the posterior of a state that {@link #toState} gave. */
    public static Posterior restore(ModelState state, GraphReader graph, Run run) {
        return PosteriorCodec.read(state, graph, run);
    }

    @Override
    public String toString() {
        return summary().toString();
    }

    private Quantity quantity(String name) {
        Quantity quantity = quantities.get(name);
        if (quantity == null) {
            throw new BadInputException(
                    "Site \"" + trace().site(name).name() + "\" is data or a factor, so it has no draws."
                            + " For replicates of data, ask for predictive draws.");
        }
        return quantity;
    }

    private synchronized List<Summary.Row> listedRows() {
        if (listedRows == null) {
            listedRows = rows(names());
        }
        return listedRows;
    }

    private List<Summary.Row> rows(List<String> names) {
        List<Summary.Row> rows = new ArrayList<>();
        int first = 0;
        while (first < names.size()) {
            int end = first + 1;
            double cells = shape(names.get(first)).cells();
            while (end < names.size() && (cells + shape(names.get(end)).cells()) * drawCount() < CELLS_AT_ONCE) {
                cells += shape(names.get(end++)).cells();
            }
            Iterator<String> name = names.listIterator(first);
            for (Draws draws : collect(
                    names.subList(first, end).stream().map(this::quantity).toList())) {
                String own = name.next();
                rows.addAll(IntStream.range(0, draws.shape().size())
                        .parallel()
                        .mapToObj(cell -> draws.summarise(own, cell))
                        .toList());
            }
            first = end;
        }
        return rows;
    }

    private List<Draws> collect(List<Quantity> requested) {
        return evaluator.collect(
                requested.stream().map(Quantity::value).toList(),
                requested.stream().map(Quantity::shape).toList());
    }
}
