package parallax.distribution;

import java.util.List;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.tensor.Dim;

/** Masks a log density to minus infinity outside its distribution's support. */
final class SupportMasks {
    private SupportMasks() {}

    /**
     * {@code logDensity} inside a support whose bounds are parameters, and minus infinity outside. An unknown {@code x}
     * between known bounds needs no test, since its transform keeps it there.
     */
    static Expr restrictToSupport(Distribution distribution, Expr x, Expr logDensity) {
        Expr inside = distribution.support().contains(x);
        if (!x.isConstant() && Graphs.variables(List.of(x)).containsAll(Graphs.variables(List.of(inside)))) {
            return logDensity;
        }
        return LogProbabilities.restrict(logDensity, inside);
    }

    /** The log density at an {@code x} that may lie outside the support. */
    static Expr computeMaskedLogDensity(Distribution distribution, Expr x) {
        Support support = distribution.support();
        Expr inside = support.contains(x);
        for (Dim dim : inside.shape().sharedWith(distribution.eventShape())) {
            inside = inside.min(dim);
        }
        if (inside.isAll(1)) {
            return distribution.logDensity(x);
        }
        Expr logDensity = distribution.logDensity(Expr.where(inside, x, support.anyMember()));
        return logDensity.onlyWhere(inside).plus(Functions.REQUIRE.apply(inside));
    }
}
