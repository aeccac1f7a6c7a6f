package parallax.inference.gibbs.internal;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.graph.Reduce;
import parallax.model.Site;
import parallax.tensor.Shape;

/** What the priors of a product's members contribute to a move, where rows may be compressed and cells of a slab excluded. */
record FactorStatistics(FactorProduct product, @Nullable RowCompression compression, List<SpikeAndSlabUpdate> slabs) {
    /** The prior precision of a member's cells. */
    Expr getPrecision(SweepState state, Site.Latent member) {
        Expr precision = state.evaluate(FactorProduct.getPrior(member).precision());
        return compression != null && precision.shape().contains(compression.original())
                ? precision.at(compression.original(), 0)
                : precision;
    }

    /** For each factor, the number of a member's cells that are sampled. */
    Expr countCells(SweepState state, Site.Latent member) {
        Shape others = member.shape().without(product.factor());
        if (compression != null && others.contains(compression.original())) {
            return Expr.of(compression.rowCount()
                    * others.without(compression.original()).cells());
        }
        Expr included = slabs.stream()
                .filter(slab -> slab.slabSite().equals(member))
                .map(slab -> state.getValue(slab.switches()))
                .findFirst()
                .orElse(Expr.of(1));
        return Reduce.total(included, others);
    }

    /** For each factor, the sum of the members' squares times their prior precisions. */
    Expr sumSquares(SweepState state, List<Site.Latent> members) {
        return SweepState.sum(members.stream()
                .map(member -> state.contract(
                        List.of(state.getValue(member), state.getValue(member), getPrecision(state, member)),
                        Shape.of(product.factor())))
                .toList());
    }

    /** Multiplies the scores by {@code scale}, and divides the loadings by it. */
    void rescale(SweepState state, Expr scale) {
        state.setValue(product.scores(), state.getValue(product.scores()).times(scale));
        product.listLoadings()
                .forEach(site -> state.setValue(site, state.getValue(site).dividedBy(scale)));
    }

    /** Ones along the rows of the scores, as those are sampled. Empty if compression lost them. */
    Optional<Expr> findOnes() {
        return compression != null && product.scores().shape().contains(compression.original())
                ? Optional.ofNullable(compression.ones())
                : Optional.of(Expr.fill(1, product.scores().shape().without(product.factor())));
    }
}
