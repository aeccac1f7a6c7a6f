package parallax.rewrite.internal.gaussian;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.reparameterize.ParameterizationStore;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Stores which block a rewrite chose, so that a checkpoint continues with it whatever the rules of choice have become. */
final class BlockChoice {
    private static final String SITES = "sites";
    private static final String NOISE = "noise";
    private static final String DENSE_ROWS = "dense-rows";
    private static final String ORIGIN_PREFIX = "origin/";

    private BlockChoice() {}

    @FunctionalInterface
    interface Action {
        /** The origin has a known value for each of the block's variables. */
        void apply(GaussianBlock block, List<Expr> origin) throws RewriteNotApplicableException;
    }

    /** A block, with an estimate that has a value for each of its variables. */
    record Chosen(GaussianBlock block, SiteEstimate estimate) {}

    /** Applies the action to the saved block, or else to the one that {@code choose} returns, if there is one. */
    static void resolve(
            FactorGraph joint, ParameterizationStore store, Supplier<Optional<Chosen>> choose, Action action) {
        List<Site.Latent> latents = joint.trace().sites(Site.Latent.class);
        Optional<Chosen> chosen = Optional.empty();
        if (!store.isReplay()) {
            chosen = choose.get();
            write(store, latents, chosen);
        }
        Tensor flags = store.readTensor(SITES, getFlagShape(latents));
        List<Site.Latent> sites = IntStream.range(0, latents.size())
                .filter(index -> flags.cell(index) != 0)
                .mapToObj(latents::get)
                .toList();
        if (sites.isEmpty()) {
            return;
        }
        List<Expr> origin = sites.stream()
                .map(site -> Expr.of(store.readTensor(ORIGIN_PREFIX + site.name(), site.shape())))
                .toList();
        // The chosen block already holds its elimination order.
        GaussianBlock block = chosen.map(Chosen::block)
                .orElseGet(() -> new GaussianBlock(
                        joint,
                        sites,
                        readFlag(store, NOISE),
                        store.usesFeature(DENSE_ROWS) && readFlag(store, DENSE_ROWS)));
        try {
            action.apply(block, origin);
        } catch (RewriteNotApplicableException notApplicable) {
            throw new BadInputException("The checkpoint is from another model or other data: it factorises "
                    + FactorGraph.quoteNames(sites) + ", but " + notApplicable.getReason() + ".");
        }
    }

    private static void write(ParameterizationStore store, List<Site.Latent> latents, Optional<Chosen> chosen) {
        List<Site.Latent> sites = chosen.map(own -> own.block().getSites()).orElse(List.of());
        store.writeTensor(
                SITES, Tensor.generate(getFlagShape(latents), index -> sites.contains(latents.get(index)) ? 1 : 0));
        chosen.ifPresent(own -> {
            store.writeTensor(NOISE, Tensor.of(own.block().usesNoise() ? 1 : 0));
            if (store.usesFeature(DENSE_ROWS)) {
                store.writeTensor(DENSE_ROWS, Tensor.of(own.block().hasDenseRows() ? 1 : 0));
            }
            Iterator<Expr> origin =
                    own.estimate().evaluate(own.block().getVariables()).iterator();
            sites.forEach(site -> store.writeTensor(
                    ORIGIN_PREFIX + site.name(), origin.next().value().arranged(site.shape())));
        });
    }

    private static boolean readFlag(ParameterizationStore store, String name) {
        return store.readTensor(name, Shape.SCALAR).get() != 0;
    }

    private static Shape getFlagShape(List<Site.Latent> latents) {
        return Shape.of(Dim.of("site", latents.size()));
    }
}
