package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.density.FactorGraph;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Adds one vector to the scores of all rows, and subtracts its product with the loadings from the intercepts. Its conditional is normal.
 *
 * @param intercepts that of each table
 * @param ones see {@link FactorStatistics#findOnes}
 */
record ShiftMove(FactorStatistics statistics, List<Site.Latent> intercepts, Expr ones) implements Update {
    /** The move, if each table adds a normal intercept of its own to the product, and nothing else sees the scores or the intercepts. */
    static Optional<Update> find(FactorGraph graph, FactorStatistics statistics) {
        FactorProduct product = statistics.product();
        List<Expr> nodes = Graphs.inOrder(
                graph.terms().stream().map(FactorGraph.Term::logDensity).toList());
        List<Site.Latent> intercepts = new ArrayList<>();
        Map<Expr, List<Expr>> otherInputs = new HashMap<>();
        for (FactorProduct.Table table : product.tables()) {
            Shape features = table.weights().shape().without(product.factor());
            Site.Latent intercept = null;
            for (int index = 0; index < nodes.size() && intercept == null; index++) {
                List<Expr> summands = listSummands(nodes.get(index));
                intercept = summands.remove(table.product()) ? findIntercept(graph, summands, features) : null;
                if (intercept != null) {
                    summands.set(summands.indexOf(intercept.value()), table.weights());
                    otherInputs.put(nodes.get(index), summands);
                }
            }
            if (intercept == null
                    || intercepts.contains(intercept)
                    || !features.sharedWith(product.scores().shape()).isScalar()) {
                return Optional.empty();
            }
            intercepts.add(intercept);
        }
        return statistics
                .findOnes()
                .filter(ones -> FactorProduct.isOnlyUsedWithin(
                        graph, Monomial.joined(intercepts, List.of(product.scores())), otherInputs))
                .map(ones -> new ShiftMove(statistics, intercepts, ones));
    }

    /** Looks only so deep, since a sum may have thousands of parts. */
    private static List<Expr> listSummands(Expr sum) {
        List<Expr> summands = new ArrayList<>(List.of(sum));
        for (int depth = 0; depth < 4; depth++) {
            summands = summands.stream()
                    .flatMap(part -> part.is(Functions.ADD) ? part.args().stream() : Stream.of(part))
                    .collect(Collectors.toCollection(ArrayList::new));
        }
        return summands;
    }

    private static Site.@Nullable Latent findIntercept(FactorGraph graph, List<Expr> summands, Shape features) {
        return graph.trace().sites(Site.Latent.class).stream()
                .filter(site -> summands.contains(site.value())
                        && site.distribution() instanceof Normal
                        && site.scale().isAll(1)
                        && site.shape().hasSameDims(features))
                .findFirst()
                .orElse(null);
    }

    @Override
    public void apply(SweepState state) {
        FactorProduct product = statistics.product();
        Dim factor = product.factor();
        Shape vector = Shape.of(factor);
        Expr scores = state.getValue(product.scores());
        Expr scorePrecision = statistics.getPrecision(state, product.scores());
        Expr precision =
                LinearAlgebra.diagonalMatrix(state.contract(List.of(ones, ones, scorePrecision), vector), factor);
        Expr linear =
                state.contract(List.of(ones, scores, scorePrecision), vector).negate();
        List<Expr> weights = product.tables().stream()
                .map(table -> state.evaluate(table.weights()))
                .toList();
        for (int index = 0; index < intercepts.size(); index++) {
            Site.Latent site = intercepts.get(index);
            Expr own = weights.get(index);
            Expr weight = statistics.getPrecision(state, site);
            Expr deviation = state.evaluate(
                    site.value().minus(FactorProduct.getPrior(site).mean()));
            precision = precision.plus(state.contract(
                    List.of(own, own.rename(factor, factor.twin()), weight), vector.with(factor.twin())));
            linear = linear.plus(state.contract(List.of(own, deviation, weight), vector));
        }
        CholeskyFactor root = new CholeskyFactor(precision, factor);
        Expr shift = root.solveTransposed(root.solve(linear)
                .plus(Noise.of(product.scores().name() + " shift", vector).normal()));
        state.setValue(product.scores(), scores.plus(ones.times(shift)));
        for (int index = 0; index < intercepts.size(); index++) {
            Site.Latent site = intercepts.get(index);
            state.setValue(site, state.getValue(site).minus(weights.get(index).dot(shift, factor)));
        }
    }

    @Override
    public String describe() {
        return "a shift of \"" + statistics.product().scores().name() + "\" against "
                + FactorGraph.quoteNames(intercepts);
    }
}
