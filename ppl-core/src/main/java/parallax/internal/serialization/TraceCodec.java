package parallax.internal.serialization;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Distribution;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.model.Subsample;
import parallax.model.Trace;
import parallax.model.Units;
import parallax.numerics.internal.archive.ModelState;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Encodes a {@link Trace} as a {@link ModelState}, and decodes it. Equal traces give equal states. */
public final class TraceCodec {
    /**
     * An encoded trace.
     *
     * @param userCode the users' functions and operations in it, which decoding needs and a file cannot hold
     */
    public record Encoded(ModelState state, List<UserCode> userCode) {}

    /**
     * A decoded trace.
     *
     * @param freeVariables what stands for each cut, and for each variable that belongs to no site, by name
     */
    public record Decoded(Trace trace, Map<String, Expr> freeVariables) {}

    private TraceCodec() {}

    /** Encodes a whole trace. */
    public static Encoded encode(Trace trace) {
        return encode(trace, trace.sites().stream().map(Site::name).toList(), Map.of());
    }

    /**
     * Encodes some sites of a trace. The variable of any other site that they use becomes a free variable of that site's name.
     *
     * @param cuts nodes to write as free variables of the given names, without what only they use
     * @throws IllegalArgumentException if two free variables have one name
     */
    public static Encoded encode(Trace trace, Collection<String> sitesToKeep, Map<Expr, String> cuts) {
        GraphWriter graph = new GraphWriter();
        cuts.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEach(cut -> graph.cut(cut.getKey(), cut.getValue()));
        ModelState sites = write(trace, Set.copyOf(sitesToKeep)::contains, graph);
        List<String> names = graph.getFreeVariableNames();
        if (Set.copyOf(names).size() < names.size()) {
            throw new IllegalArgumentException("The names of the free variables must differ, but are " + names + ".");
        }
        return new Encoded(
                ModelState.builder()
                        .part("trace", sites)
                        .part("graph", graph.build())
                        .build(),
                graph.getUserCode());
    }

    /** Decodes a trace that has no users' code, at its saved sizes. */
    public static Decoded decode(ModelState state) {
        return decode(state, UnaryOperator.identity(), null, Expr::variable);
    }

    /**
     * Decodes a trace. A resized dimension loses its subsample, pseudo-rows and removed degrees of freedom, which describe the saved rows.
     *
     * @param resize returns the replacement of a dimension, or else the very same object
     * @param userCode the {@link Encoded#userCode} of this trace or of its source; null if there is no source
     * @param binder gives each free variable its value; {@code Expr::variable} keeps them variables
     * @throws ResizeException if a constant, or anything else that is tied to its size, spans a replaced dimension
     * @throws MissingUserCodeException if the trace has users' code and {@code userCode} is null
     * @throws IllegalArgumentException if the state is damaged, or {@code userCode} does not match it
     */
    public static Decoded decode(
            ModelState state,
            UnaryOperator<Dim> resize,
            @Nullable List<UserCode> userCode,
            GraphReader.VariableBinder binder) {
        GraphReader graph = new GraphReader(state.part("graph"), userCode, resize, binder);
        return new Decoded(read(state.part("trace"), graph), graph.getFreeVariables());
    }

    /** Returns the state of a whole trace whose graphs go into {@code graph}, which may hold others too. */
    public static ModelState write(Trace trace, GraphWriter graph) {
        return write(trace, name -> true, graph);
    }

    private static ModelState write(Trace trace, Predicate<String> isKept, GraphWriter graph) {
        // A site inside a scan may refer to a later one.
        trace.sites(Site.Latent.class).stream()
                .filter(site -> isKept.test(site.name()))
                .forEach(site -> graph.declareBound(site.value()));
        List<ModelState> sites = new ArrayList<>();
        for (Site site : trace.sites()) {
            if (isKept.test(site.name())) {
                sites.add(writeSite(site, trace.units(site.name()), graph));
            }
        }
        Map<Dim, Integer> batchSizes = new LinkedHashMap<>();
        trace.subsamples().forEach(subsample -> batchSizes.put(subsample.dim(), subsample.size()));
        return ModelState.builder()
                .parts("sites", sites)
                .number(
                        "rowPlates",
                        graph.add(trace.rowPlates().stream()
                                .sorted(Comparator.comparing(Dim::name))
                                .toList()))
                .parts("subsamples", writeCounts(batchSizes, graph))
                .parts("representedRowCounts", writeCounts(trace.standIns(), graph))
                .parts("removedDegreesOfFreedom", writeCounts(trace.removedDegreesOfFreedom(), graph))
                .build();
    }

    private static ModelState writeSite(Site site, Units units, GraphWriter graph) {
        ModelState.Builder state = ModelState.builder()
                .text("name", site.name())
                .number("shape", graph.add(site.shape()))
                .number("value", graph.add(site.value()));
        if (site instanceof Site.Random random) {
            state.number("distribution", graph.add(DistributionTable.describe(random.distribution(), site.shape())))
                    .number("scale", graph.add(random.scale()))
                    .number("mask", graph.add(random.mask()));
        }
        if (site instanceof Site.Observed observed) {
            state.text("kind", "observed").number("present", graph.add(observed.present()));
        } else if (site instanceof Site.Factor factor) {
            state.text("kind", "factor").number("scale", graph.add(factor.scale()));
        } else {
            state.text("kind", site instanceof Site.Latent ? "latent" : "deterministic");
        }
        if (!units.equals(Units.IDENTITY)) {
            state.number("unitsOffset", graph.add(units.offset())).number("unitsScale", graph.add(units.scale()));
        }
        return state.build();
    }

    private static List<ModelState> writeCounts(Map<Dim, ? extends Number> counts, GraphWriter graph) {
        List<ModelState> states = new ArrayList<>();
        counts.forEach((dim, count) -> states.add(ModelState.builder()
                .number("dim", graph.add(dim))
                .number("count", count.doubleValue())
                .build()));
        return states;
    }

    /** Returns the trace of a state that {@link #write} gave. */
    public static Trace read(ModelState state, GraphReader graph) {
        Map<String, Site> sites = new LinkedHashMap<>();
        Map<String, Units> units = new HashMap<>();
        for (ModelState site : state.parts("sites")) {
            sites.put(site.text("name"), readSite(site, graph));
            if (site.has("unitsScale")) {
                units.put(
                        site.text("name"),
                        new Units(
                                graph.get(site, "unitsOffset", Expr.class), graph.get(site, "unitsScale", Expr.class)));
            }
        }
        List<Subsample> subsamples = new ArrayList<>();
        for (Map.Entry<Dim, Double> batch :
                readCounts(state.parts("subsamples"), graph).entrySet()) {
            subsamples.add(new Subsample(batch.getKey(), batch.getValue().intValue()));
        }
        Map<Dim, Integer> removedDegreesOfFreedom = new LinkedHashMap<>();
        for (Map.Entry<Dim, Double> removed :
                readCounts(state.parts("removedDegreesOfFreedom"), graph).entrySet()) {
            removedDegreesOfFreedom.put(removed.getKey(), removed.getValue().intValue());
        }
        return new Trace(
                sites,
                subsamples,
                readCounts(state.parts("representedRowCounts"), graph),
                removedDegreesOfFreedom,
                Set.copyOf(graph.getList(state, "rowPlates", Dim.class)),
                units);
    }

    private static Site readSite(ModelState site, GraphReader graph) {
        String name = site.text("name");
        Shape shape = graph.get(site, "shape", Shape.class);
        Expr value = graph.get(site, "value", Expr.class);
        return switch (site.text("kind")) {
            case "latent" ->
                new Site.Latent(
                        name,
                        shape,
                        value,
                        graph.get(site, "distribution", Distribution.class),
                        graph.get(site, "scale", Expr.class),
                        graph.get(site, "mask", Expr.class));
            case "observed" ->
                new Site.Observed(
                        name,
                        shape,
                        value,
                        graph.get(site, "distribution", Distribution.class),
                        graph.get(site, "present", Expr.class),
                        graph.get(site, "scale", Expr.class),
                        graph.get(site, "mask", Expr.class));
            case "deterministic" -> new Site.Deterministic(name, shape, value);
            case "factor" -> new Site.Factor(name, shape, value, graph.get(site, "scale", Expr.class));
            default -> throw ModelState.damaged("kind");
        };
    }

    private static Map<Dim, Double> readCounts(List<ModelState> states, GraphReader graph) {
        Map<Dim, Double> counts = new LinkedHashMap<>();
        for (ModelState state : states) {
            Dim dim = graph.get(state, "dim", Dim.class);
            if (!graph.isResized(dim)) {
                counts.put(dim, state.number("count"));
            }
        }
        return counts;
    }
}
