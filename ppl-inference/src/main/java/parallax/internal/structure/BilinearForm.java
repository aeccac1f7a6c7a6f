package parallax.internal.structure;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import parallax.distribution.Distribution;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Tables of data that are explained by scores times loadings, each an unconstrained latent matrix.
 *
 * @param scores the side that all the tables share, over rows and factors
 * @param factor the dimension that the product sums over
 * @param tables each table with its loadings
 */
public record BilinearForm(Site.Latent scores, Dim factor, List<Table> tables) {
    /** Data over rows and features, and the site over features and factors that explains it. */
    public record Table(Site.Observed data, Site.Latent loadings) {}

    /** Every product, once with each side as the scores. */
    static List<BilinearForm> findCandidates(Trace trace) {
        Map<Expr, Site.Latent> matrices = new HashMap<>();
        Map<Site.Latent, Map<Site.Latent, Table>> byScores = new LinkedHashMap<>();
        for (Site.Random site : trace.sites(Site.Random.class)) {
            if (site.shape().rank() != 2) {
                continue;
            }
            if (site instanceof Site.Latent latent
                    && site.distribution().support().equals(Support.real())) {
                matrices.put(latent.value(), latent);
            } else if (matrices.size() > 1
                    && site instanceof Site.Observed data
                    && data.value().isConstant()
                    && !data.present().isAll(0)) {
                for (Expr node : Graphs.inOrder(List.of(ModelStructure.buildSymbolicDensity(data)))) {
                    if (matrices.keySet().containsAll(node.args()) && isProductOver(node, data.shape())) {
                        List<Site.Latent> sides = Graphs.lookUp(node.args(), matrices);
                        for (int side = 0; side < 2; side++) {
                            byScores.computeIfAbsent(sides.get(side), key -> new LinkedHashMap<>())
                                    .putIfAbsent(sides.get(1 - side), new Table(data, sides.get(1 - side)));
                        }
                    }
                }
            }
        }
        return byScores.entrySet().stream()
                .map(entry -> of(entry.getKey(), List.copyOf(entry.getValue().values())))
                .filter(form ->
                        form.getData().stream().allMatch(data -> data.shape().contains(form.row())))
                .toList();
    }

    private static BilinearForm of(Site.Latent scores, List<Table> tables) {
        return new BilinearForm(
                scores, scores.shape().without(tables.get(0).data().shape()).get(0), tables);
    }

    private static boolean isProductOver(Expr node, Shape table) {
        boolean multiplies = node.op() instanceof Dot || node.is(Functions.MULTIPLY);
        Shape span = Expr.spanOf(node.args());
        return multiplies
                && span.rank() == 3
                && span.containsAll(table)
                && node.args().stream()
                        .allMatch(arg -> arg.shape().without(table).rank() == 1);
    }

    /** The dimension that the scores share with the tables. */
    public Dim row() {
        return scores.shape().without(factor).get(0);
    }

    /** The data of each table. */
    public List<Site.Observed> getData() {
        return tables.stream().map(Table::data).toList();
    }

    public boolean involves(Site.Latent site) {
        return scores.equals(site)
                || tables.stream().anyMatch(table -> table.loadings().equals(site));
    }

    /** The sd of each feature of a table, on the scale of the product; 1 where that is unknown. */
    public Expr featureScales(Table table) {
        Distribution likelihood = table.data().distribution();
        Expr sd = deviations(table.data()).square().mean(row()).sqrt();
        return likelihood instanceof Normal || likelihood instanceof MultivariateNormal
                ? Expr.where(sd.greaterThan(0), sd, Expr.of(1))
                : Expr.fill(1, sd.shape());
    }

    /** The data about its column means, with zeros for missing cells. */
    public Expr deviations(Site.Observed data) {
        Expr present =
                data.present().isConstant() ? data.present() : data.value().equalTo(data.value());
        Expr count = Reduce.total(present, Shape.of(row())).max(1);
        return data.value()
                .minus(data.value().onlyWhere(present).sum(row()).dividedBy(count))
                .onlyWhere(present);
    }
}
