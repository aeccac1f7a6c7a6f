package parallax.rewrite.internal.analysis;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import parallax.distribution.Distribution;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Parameter;
import parallax.distribution.internal.special.Woodbury;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Reduce;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.tensor.Shape;

/** The covariance of one site's cells within a row, less the cells that are missing. */
public sealed interface GaussianNoise {
    /** The mean of a site, if its distribution is one whose noise can be described here. */
    static Optional<Expr> meanOf(Distribution distribution) {
        if (distribution instanceof Normal normal) {
            return Optional.of(normal.mean());
        }
        return distribution instanceof MultivariateNormal normal ? Optional.of(normal.mean()) : Optional.empty();
    }

    /** The parameters that set the covariance of a site that has a {@linkplain #meanOf mean}. */
    static List<Expr> findScales(Site.Observed site) {
        return ModelStructure.findScales(site).stream().map(Parameter::value).toList();
    }

    /** The noise of a site that has a {@linkplain #meanOf mean}, with its parameters passed through {@code select}. */
    static GaussianNoise of(Distribution distribution, Shape cells, Expr present, UnaryOperator<Expr> select) {
        if (distribution instanceof MultivariateNormal normal) {
            Expr factor = select.apply(normal.choleskyFactor());
            MultivariateNormal whole = MultivariateNormal.meanCholesky(Expr.of(0), factor, normal.dim());
            return new Correlated(present.isAll(1) ? whole : whole.detaching(present), cells, present);
        }
        return new Independent(select.apply(((Normal) distribution).sd()), cells, present);
    }

    /** a' C^-1 b over the cells of a row, for covariance C. */
    Expr inner(Expr a, Expr b);

    /** log det(2 pi C). */
    Expr logNormaliser();

    record Independent(Expr sd, Shape cells, Expr present) implements GaussianNoise {
        @Override
        public Expr inner(Expr a, Expr b) {
            return Woodbury.computeInnerProduct(a, b, sd.pow(-2).onlyWhere(present), cells);
        }

        @Override
        public Expr logNormaliser() {
            return Reduce.total(sd.log().times(2).plus(Normal.LOG_TWO_PI).onlyWhere(present), cells);
        }
    }

    record Correlated(MultivariateNormal normal, Shape cells, Expr present) implements GaussianNoise {
        @Override
        public Expr inner(Expr a, Expr b) {
            return Dot.contract(normal.whiten(a.onlyWhere(present)), normal.whiten(b.onlyWhere(present)), cells);
        }

        @Override
        public Expr logNormaliser() {
            return Reduce.total(normal.logDeterminant(), cells.without(normal.dim()))
                    .plus(Reduce.total(present, cells).times(Normal.LOG_TWO_PI));
        }
    }
}
