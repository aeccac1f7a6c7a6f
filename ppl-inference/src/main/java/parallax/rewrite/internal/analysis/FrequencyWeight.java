package parallax.rewrite.internal.analysis;

import java.util.List;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.model.Site;

/**
 * How many times each row of a latent occurs, with its data. Each copy has a latent of its own, so the weight multiplies
 * the row's marginal log density, outside the sum or integral.
 */
public record FrequencyWeight(Expr count) {
    /** The latent's weight if every site in {@code terms} is scaled. A weight on only some of them acts inside the sum. */
    public static FrequencyWeight of(Site.Latent latent, List<FactorGraph.Term> terms) {
        boolean allScaled = terms.stream()
                .flatMap(term -> term.sites().stream())
                .noneMatch(site -> getScale(site).isAll(1));
        return new FrequencyWeight(allScaled ? latent.scale() : Expr.of(1));
    }

    /** Whether two sites are known to have the same weight in every cell. */
    public static boolean isShared(Site.Random first, Site.Random second) {
        return first.scale().equals(second.scale())
                || first.scale().equalTo(second.scale()).isAll(1);
    }

    private static Expr getScale(Site site) {
        if (site instanceof Site.Random random) {
            return random.scale();
        }
        return site instanceof Site.Factor factor ? factor.scale() : Expr.of(1);
    }

    /** The log density of one copy of each row. A row that never occurs keeps its 0. */
    public Expr divide(Expr weightedLogDensity) {
        return weightedLogDensity.dividedBy(count.plus(count.equalTo(0)));
    }

    /** The log density of all copies of each row. */
    public Expr multiply(Expr logDensity) {
        return Functions.ABSORBING_MULTIPLY.apply(logDensity, count);
    }
}
