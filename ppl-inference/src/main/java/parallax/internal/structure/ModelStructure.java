package parallax.internal.structure;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Parameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** The plates, local latents and bilinear forms of a trace. It is immutable, and takes time linear in the size of the graph. */
public final class ModelStructure {
    /** The values are weak too, since each refers to its key. */
    private static final Map<Trace, Reference<ModelStructure>> CACHE = Collections.synchronizedMap(new WeakHashMap<>());

    private final Trace trace;
    private final List<Site.Random> data;
    private final Map<String, Plates> plates;
    private final List<BilinearForm> bilinearForms;
    private final boolean bindsRows;

    private ModelStructure(
            Trace trace,
            List<Site.Random> data,
            boolean bindsRows,
            Function<List<BilinearForm>, Map<String, Plates>> resolvePlates) {
        this.bindsRows = bindsRows;
        this.trace = trace;
        this.data = data;
        List<BilinearForm> forms = new ArrayList<>(BilinearForm.findCandidates(trace));
        plates = resolvePlates.apply(forms);
        forms.sort(Comparator.comparingDouble(form -> -rankAsScores(form.getData(), form.row())));
        Set<Site> explained = new HashSet<>();
        forms.removeIf(form -> !explained.addAll(form.getData()));
        bilinearForms = List.copyOf(forms);
    }

    /** The structure of a trace. Callers share one instance for as long as any of them holds it. */
    public static ModelStructure of(Trace trace) {
        Reference<ModelStructure> cached = CACHE.get(trace);
        ModelStructure structure = cached == null ? null : cached.get();
        if (structure == null) {
            structure = of(trace, null);
            CACHE.put(trace, new WeakReference<>(structure));
        }
        return structure;
    }

    /** The structure of the same model on new data. A site that was data for {@code fitted} is data still, even if unobserved. */
    public static ModelStructure of(Trace trace, @Nullable ModelStructure fitted) {
        List<Site.Random> data = trace.sites(Site.Random.class).stream()
                .filter(site ->
                        site instanceof Site.Observed || (fitted != null && fitted.findPlates(site.name()) != null))
                .toList();
        return new ModelStructure(
                trace, data, false, forms -> new RowPlateResolver(trace, data, forms, fitted).resolve());
    }

    /** The structure whose data are the sites of these plates, as they were resolved before. */
    public static ModelStructure ofPlates(Trace trace, List<Plates> plates) {
        List<Site.Random> data = new ArrayList<>();
        Map<String, Plates> bySite = new HashMap<>();
        for (Plates own : plates) {
            data.add((Site.Random) trace.site(own.site()));
            bySite.put(own.site(), own);
        }
        return new ModelStructure(trace, List.copyOf(data), false, forms -> bySite);
    }

    /** The structure in which the rows are each site's first dimension. The coordinates of a format-1 checkpoint assume that. */
    public static ModelStructure ofDeclaredOrder(Trace trace) {
        List<Site.Random> data = List.copyOf(trace.sites(Site.Observed.class));
        return new ModelStructure(
                trace,
                data,
                true,
                forms -> data.stream()
                        .collect(Collectors.toMap(
                                Site::name,
                                site -> new Plates(
                                        site.name(),
                                        Plates.takeFirst(site.shape().dims()),
                                        Plates.findAll(site).dims(),
                                        List.of(),
                                        false))));
    }

    /** The same structure, for a result that must be row by row. See {@link #isBinding}. */
    public ModelStructure bindRows() {
        return new ModelStructure(trace, data, true, forms -> plates);
    }

    /** Whether a rewrite must work along this row plate, even if another plate would be cheaper. */
    public boolean isBinding(Dim row) {
        return bindsRows || trace.rowPlates().contains(row);
    }

    public Trace trace() {
        return trace;
    }

    /** The sites that are data. */
    public List<Site.Random> getData() {
        return data;
    }

    /** The plates of one of {@link #getData}. */
    public Plates getPlates(Site.Random site) {
        return Objects.requireNonNull(findPlates(site.name()));
    }

    @Nullable
    Plates findPlates(String site) {
        return plates.get(site);
    }

    /** The products of scores and loadings, in descending order of {@link #rankAsScores}. */
    public List<BilinearForm> getBilinearForms() {
        return bilinearForms;
    }

    /**
     * Ranks a latent along {@code dim} on which {@code children} depend. Of the two sides of a product, the scores are the one that
     * more sites share, and then the one along their rows.
     */
    public double rankAsScores(List<Site.Observed> children, Dim dim) {
        return children.size() + (getPlates(children.get(0)).rows().contains(dim) ? 0.5 : 0);
    }

    /** The latents that lie along the row plate of every one of {@code sites} that depends on them, by name, each with that plate. */
    public Map<String, Dim> findLocalLatents(Collection<? extends Site.Random> sites) {
        Map<Expr, Site.Latent> latents = new HashMap<>();
        trace.sites(Site.Latent.class).forEach(site -> latents.put(site.value(), site));
        Map<Expr, Shape> rowsByNode = new HashMap<>();
        Map<Expr, Expr> priors = new HashMap<>();
        // A site's own density depends on nothing where all of its data is missing.
        sites.forEach(site ->
                rowsByNode.merge(buildSymbolicDensity(site), getPlates(site).rows(), Shape::sharedWith));
        Function<Expr, List<Expr>> getInputs = node -> latents.containsKey(node)
                ? List.of(priors.computeIfAbsent(
                        node, key -> buildSymbolicDensity(Objects.requireNonNull(latents.get(key)))))
                : node.args();
        List<Expr> nodes = Graphs.inOrder(List.copyOf(rowsByNode.keySet()), getInputs);
        Map<String, Dim> local = new LinkedHashMap<>();
        for (int index = nodes.size() - 1; index >= 0; index--) {
            Expr node = nodes.get(index);
            Shape rows = rowsByNode.getOrDefault(node, Shape.SCALAR);
            getInputs.apply(node).forEach(input -> rowsByNode.merge(input, rows, Shape::sharedWith));
            Site.Latent latent = latents.get(node);
            if (latent != null && !rows.isScalar() && latent.shape().containsAll(rows)) {
                local.put(latent.name(), rows.get(0));
            }
        }
        return local;
    }

    /** A site's log density at a new variable, which shows what it depends on without touching its data. */
    public static Expr buildSymbolicDensity(Site.Random site) {
        return site.distribution().logDensity(Expr.variable(site.name(), site.shape()));
    }

    /** The parameter that shifts a site's values, if there is one. */
    public static Optional<Expr> findLocation(Site.Random site) {
        return site.distribution().parameters().stream()
                .filter(parameter -> parameter.role() == Parameter.Role.LOCATION)
                .map(Parameter::value)
                .findFirst();
    }

    /** The parameters that scale a site's values. */
    public static List<Parameter> findScales(Site.Random site) {
        return site.distribution().parameters().stream()
                .filter(parameter -> parameter.role() == Parameter.Role.SCALE)
                .toList();
    }

    public static boolean hasKnownParameters(Site.Random site) {
        return site.distribution().parameters().stream()
                .allMatch(parameter -> parameter.value().isConstant());
    }
}
