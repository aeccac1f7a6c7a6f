package parallax.model;

import static parallax.graph.Functions.RESTRICT;

import java.util.Optional;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.LinearAlgebra;
import parallax.graph.Reduce;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A site's log density: its distribution's, less missing cells, and minus infinity wherever an unknown is invalid. */
final class SiteDensity {
    private SiteDensity() {}

    static Expr of(Site.Latent site) {
        Distribution distribution = site.distribution();
        return weighted(site, RESTRICT.apply(distribution.logDensity(site.value()), parameterGuards(distribution)));
    }

    static Expr of(Site.Observed site) {
        Distribution distribution = site.distribution();
        Expr guards = parameterGuards(distribution);
        Expr present = site.present();
        if (!present.shape().sharedWith(distribution.eventShape()).isScalar()) {
            Expr cells = Reduce.total(present, distribution.eventShape());
            Expr partial = findPartialEvents(site);
            if (!partial.isAll(0)) {
                return weighted(
                        site, RESTRICT.apply(marginal(site, partial), guards).onlyWhere(cells));
            }
            present = cells.equalTo(distribution.eventShape().cells());
        }
        Support support = distribution.support();
        Expr x = present.isAll(1) ? site.value() : Expr.where(present, site.value(), support.anyMember());
        Expr inSupport = require(support.contains(x), site.shape().without(distribution.eventShape()));
        return weighted(
                site,
                RESTRICT.apply(distribution.logDensity(x), guards.plus(inSupport))
                        .onlyWhere(present));
    }

    /** 1 for each event of which some cells are present, but not all. */
    static Expr findPartialEvents(Site.Observed site) {
        Shape event = site.distribution().eventShape();
        Expr cells = Reduce.total(site.present(), event);
        return cells.greaterThan(0).minus(cells.equalTo(event.cells()));
    }

    private static Expr marginal(Site.Observed site, Expr partial) {
        Optional<Expr> marginal =
                site.distribution().marginalLogDensity(site.value().onlyWhere(site.present()), site.present());
        if (marginal.isEmpty()) {
            String event = partial.isConstant()
                    ? partial.shape().labelOf(partial.value().find(cell -> cell != 0))
                    : "";
            throw new BadInputException("the value" + event + " is only partly missing, and "
                    + site.distribution().name() + " has no density for part of a value. Mark all of it as missing.");
        }
        return marginal.get();
    }

    /** Known parameters were checked as the site was recorded.  */
    static Expr parameterGuards(Distribution distribution) {
        Shape batch = distribution.batchShape();
        Expr guards = Expr.of(0);
        for (Parameter parameter : distribution.parameters()) {
            Expr valid = parameter.domain().eventShape().rank() < 2
                    ? parameter.domain().contains(parameter.value())
                    : testPivots(parameter);
            guards = valid.isConstant() ? guards : guards.plus(require(valid, batch));
        }
        return guards;
    }

    /** Where a matrix's Cholesky factor, which the density computes anyway, is regular. {@link MatrixChecks} does the rest. */
    private static Expr testPivots(Parameter parameter) {
        Dim dim = parameter.domain().eventShape().get(0);
        Expr matrix = parameter.value();
        boolean isFactor = parameter.domain().equals(Support.choleskyCovariance(dim));
        if (matrix.isConstant() || !(isFactor || parameter.domain().equals(Support.positiveDefinite(dim)))) {
            return Expr.of(1);
        }
        return LinearAlgebra.diagonal(isFactor ? matrix : LinearAlgebra.cholesky(matrix, dim), dim)
                .greaterThan(0);
    }

    /** Minus infinity for each cell of {@code kept} in which the condition fails anywhere, else 0. */
    private static Expr require(Expr condition, Shape kept) {
        Expr penalty = Functions.REQUIRE.apply(condition);
        return penalty.isAll(0) ? Expr.of(0) : penalty.sum(penalty.shape().without(kept));
    }

    private static Expr weighted(Site.Random site, Expr logDensity) {
        return weighted(logDensity, site.scale())
                .expand(site.shape().without(site.distribution().eventShape()));
    }

    /** A known weight of 0 removes even an impossible cell. */
    static Expr weighted(Expr logDensity, Expr weight) {
        return (weight.isConstant() ? logDensity.onlyWhere(weight) : logDensity).times(weight);
    }
}
