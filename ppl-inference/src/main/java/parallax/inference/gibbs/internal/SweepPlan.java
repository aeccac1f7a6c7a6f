package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.UnsupportedModelException;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Chooses the updates of a sweep and their order. */
final class SweepPlan {
    /** A site with fewer independent cells joins the NUTS block, which adapts to more shapes and reports its divergences. */
    private static final int MIN_CELLWISE_SIZE = 16;

    /** The log of the prior scale of so many scores or loadings has a nearly normal conditional, which needs no NUTS. */
    private static final int MIN_SCALED_CELLS = 30;

    /** Scores and loadings alternate slowly among factors of similar strength. This triples the ESS there, and costs little elsewhere. */
    private static final double OVERRELAXATION = -0.45;

    /** A spare factor that holds a few sparse loadings is slower still. */
    private static final double SPARSE_OVERRELAXATION = -0.8;

    private final ConditionalModel uncompressed;
    private final ConditionalModel model;
    private final @Nullable RowCompression compression;
    private final List<SpikeAndSlabUpdate> slabs = new ArrayList<>();
    private final List<FactorProduct> products;
    private final List<Explanation.Note> notes = new ArrayList<>();
    private final List<CellwiseHmcUpdate> cellwise = new ArrayList<>();
    private final List<UnconstrainedParameter> nutsBlock = new ArrayList<>();
    private final Expr adaptationRate = Expr.variable("adaptation rate", Shape.SCALAR);

    /** The names of the sites with initial values. They are updated last, so that the others see those values. */
    private final Set<String> given;

    SweepPlan(ConditionalModel asWritten, boolean compresses, Set<String> given) {
        this.given = given;
        uncompressed = integrateSlabs(asWritten);
        compression = compress(compresses);
        model = compression == null ? uncompressed : compression.model();
        products = FactorProduct.findAll(model.graph());
        for (UnconstrainedParameter unknown : model.listNonConjugate()) {
            Shape shape = unknown.coordinates().shape();
            if ((shape.cells() >= MIN_CELLWISE_SIZE || scalesManyCells(unknown.site()))
                    && PartialDensity.hasIndependentCells(model, unknown)) {
                cellwise.add(new CellwiseHmcUpdate(unknown, Expr.variable("log step size", shape), adaptationRate));
            } else {
                nutsBlock.add(unknown);
            }
        }
    }

    private boolean scalesManyCells(Site.Latent site) {
        return products.stream()
                .filter(FactorProduct::isLinear)
                .flatMap(product -> product.listMembers().stream())
                .anyMatch(member -> member.shape().cells()
                                >= MIN_SCALED_CELLS * site.shape().cells()
                        && FactorProduct.findScaleSite(model.graph().trace(), member)
                                .equals(Optional.of(site)));
    }

    private ConditionalModel integrateSlabs(ConditionalModel asWritten) {
        ConditionalModel result = asWritten;
        for (Node switches : listNodes(asWritten, BernoulliFamily.class)) {
            for (Node slab : listNodes(asWritten, GaussianFamily.class)) {
                Optional<SpikeAndSlabUpdate> found = isInSlabUpdate(switches) || isInSlabUpdate(slab)
                        ? Optional.empty()
                        : SpikeAndSlabUpdate.find(result, switches, slab);
                if (found.isPresent()) {
                    slabs.add(found.get());
                    result = found.get().integrateExcludedCells(result);
                }
            }
        }
        return result;
    }

    private boolean isInSlabUpdate(Node node) {
        return slabs.stream()
                .anyMatch(update ->
                        update.slab().equals(node) || update.switches().equals(node));
    }

    private static List<Node> listNodes(ConditionalModel model, Class<? extends Family> family) {
        return model.nodes().stream()
                .filter(node -> family.isInstance(node.family()))
                .toList();
    }

    /** Without latents, the rows are summed once as constants anyway. */
    private @Nullable RowCompression compress(boolean isEnabled) {
        Trace trace = uncompressed.graph().trace();
        Set<Dim> required = new LinkedHashSet<>(trace.standIns().keySet());
        required.addAll(trace.removedDegreesOfFreedom().keySet());
        Dim row = Stream.concat(required.stream(), findLocalLatents().values().stream())
                .findFirst()
                .orElse(null);
        if (row == null) {
            return null;
        }
        String rows = "the " + row.size() + " rows along \"" + row.name() + "\"";
        try {
            if (required.size() > 1) {
                throw new RewriteNotApplicableException("another dimension is given in that way too");
            } else if (slabs.stream().anyMatch(slab -> slab.slab().shape().contains(row))) {
                throw new RewriteNotApplicableException("their latents are switched");
            } else if (required.isEmpty() && !isEnabled) {
                throw new RewriteNotApplicableException("it is switched off");
            } else if (required.isEmpty()
                    && !Collections.disjoint(given, findLocalLatents().keySet())) {
                throw new RewriteNotApplicableException("they have initial values");
            }
            RowCompression result = RowCompression.of(uncompressed, row, !required.isEmpty());
            notes.add(new Explanation.Note(
                    Rewrite.COMPRESS,
                    true,
                    "replaced " + rows + " by " + result.row().size() + " with the same moments"));
            return result;
        } catch (RewriteNotApplicableException reason) {
            if (!required.isEmpty()) {
                throw new UnsupportedModelException(
                        "Gibbs cannot take " + rows + " as moments or residuals, because " + reason.getReason()
                                + ". Fit with `Nuts`. Or observe the rows themselves in the `Model`.",
                        reason);
            }
            notes.add(new Explanation.Note(Rewrite.COMPRESS, false, rows + " stay, because " + reason.getReason()));
            return null;
        }
    }

    Map<String, Dim> findLocalLatents() {
        ModelStructure structure = ModelStructure.of(uncompressed.graph().trace());
        return structure.findLocalLatents(structure.getData());
    }

    List<Update> createUpdates() {
        Map<Update, List<Node>> updates = new LinkedHashMap<>();
        List<Node> gaussians = new ArrayList<>();
        Node compressed = compression == null ? null : compression.latent();
        for (Node node : model.nodes()) {
            if (isInSlabUpdate(node) || node.equals(compressed)) {
                continue;
            }
            if (node.family() instanceof GaussianFamily) {
                gaussians.add(node);
            } else {
                updates.put(new ConjugateUpdate(node), List.of(node));
            }
        }
        if (compression != null && compressed != null) {
            updates.put(
                    GaussianUpdate.of(compressed)
                            .withNoise(compression::createNoise)
                            .withOverrelaxation(compression.maskDataRows().times(getOverrelaxation(compressed))),
                    List.of(compressed));
        }
        GaussianUpdate.createBlocks(model, gaussians)
                .forEach(block -> updates.put(
                        block.withOverrelaxation(
                                Expr.of(getOverrelaxation(block.nodes().get(0)))),
                        block.nodes()));
        slabs.forEach(slab -> updates.put(
                slab.withOverrelaxation(getOverrelaxation(slab.slab())), List.of(slab.switches(), slab.slab())));
        Function<Update, List<Node>> nodesOf = update -> updates.getOrDefault(update, List.of());
        List<Update> order = new ArrayList<>(updates.keySet());
        order.sort(Comparator.<Update, Boolean>comparing(
                        update -> nodesOf.apply(update).stream().anyMatch(node -> given.contains(node.name())))
                .thenComparingInt(update -> rank(nodesOf.apply(update))));
        for (FactorProduct product : products) {
            // Between the scores and the loadings, the moves cost no further pass over the data.
            int position = IntStream.range(0, order.size())
                    .filter(index -> nodesOf.apply(order.get(index)).stream().anyMatch(node -> isScores(node, product)))
                    .findFirst()
                    .orElse(order.size() - 1);
            order.addAll(position + 1, createMoves(product));
        }
        order.addAll(cellwise);
        return order;
    }

    /** Auxiliary nodes come first, since they have no state. Scales come last, and reuse the Gaussians' passes over the data. */
    private int rank(List<Node> nodes) {
        Node first = nodes.get(0);
        if (model.isAuxiliary(first)) {
            return 0;
        } else if (first.family() instanceof CategoricalFamily) {
            return 1;
        } else if (nodes.stream().anyMatch(node -> products.stream().anyMatch(product -> isScores(node, product)))) {
            return 2;
        }
        return first.family() instanceof GaussianFamily || first.family() instanceof BernoulliFamily ? 3 : 4;
    }

    private double getOverrelaxation(Node node) {
        return products.stream()
                .filter(product -> product.listMembers().contains(model.getSite(node)))
                .mapToDouble(product -> product.isLinear() ? OVERRELAXATION : SPARSE_OVERRELAXATION)
                .findFirst()
                .orElse(0);
    }

    private boolean isScores(Node node, FactorProduct product) {
        return product.scores().equals(model.sites().get(node.id()));
    }

    private List<Update> createMoves(FactorProduct product) {
        FactorStatistics statistics = new FactorStatistics(product, compression, slabs);
        List<Update> moves = new ArrayList<>();
        boolean hasPlainScores =
                slabs.stream().noneMatch(slab -> slab.slabSite().equals(product.scores()));
        ShiftMove.find(model.graph(), statistics).ifPresent(moves::add);
        HyperScaleMove.find(model.graph(), statistics).ifPresent(moves::add);
        moves.add(new ScaleMove(statistics));
        if (product.isLinear()
                && product.factor().size() > 1
                && slabs.stream().noneMatch(slab -> product.listLoadings().contains(slab.slabSite()))) {
            moves.add(new LinearMove(statistics));
        }
        return hasPlainScores ? moves : List.of();
    }

    /**
     * The node that is drawn on demand and not stored, if any: the largest latent of the rows whose conditional needs nothing but the other sites.
     * It is a node of the {@link #getUncompressedModel}.
     */
    Optional<Node> findUnstoredNode() {
        Set<String> local = findLocalLatents().keySet();
        if (compression != null && compression.latent() != null) {
            return Optional.of(uncompressed.nodes().get(compression.latent().id()));
        }
        return model.nodes().stream()
                .filter(node -> local.contains(node.name()) && !model.isAuxiliary(node) && !isInSlabUpdate(node))
                .filter(node -> node.family() instanceof GaussianFamily || node.family() instanceof CategoricalFamily)
                .filter(node -> model.findTerms(node).stream().noneMatch(model::hasAuxiliaryNode))
                .max(Comparator.comparingDouble(node -> node.shape().cells()));
    }

    ConditionalModel getModel() {
        return model;
    }

    ConditionalModel getUncompressedModel() {
        return uncompressed;
    }

    List<SpikeAndSlabUpdate> getSlabs() {
        return slabs;
    }

    List<FactorProduct> getProducts() {
        return products;
    }

    List<CellwiseHmcUpdate> getCellwiseUpdates() {
        return cellwise;
    }

    List<UnconstrainedParameter> getNutsBlock() {
        return nutsBlock;
    }

    Expr getAdaptationRate() {
        return adaptationRate;
    }

    List<Explanation.Note> getNotes() {
        return notes;
    }
}
