package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.math3.analysis.integration.gauss.GaussIntegrator;
import org.apache.commons.math3.analysis.integration.gauss.GaussIntegratorFactory;
import parallax.graph.Expr;
import parallax.tensor.Dim;

/**
 * A quadrature rule for the standard normal distribution, with an odd number of points.
 *
 * @param point the dimension of the points but the one at zero
 */
public record GaussHermiteRule(Dim point, Expr abscissas, Expr weights) {
    public static GaussHermiteRule of(int pointCount) {
        GaussIntegrator rule = new GaussIntegratorFactory().hermite(pointCount);
        int[] outer = IntStream.range(0, pointCount)
                .filter(index -> index != pointCount / 2)
                .toArray();
        Dim point = Dim.of("quadrature point", outer.length);
        return new GaussHermiteRule(
                point,
                Expr.of(
                        Arrays.stream(outer)
                                .mapToDouble(index -> rule.getPoint(index) * Math.sqrt(2))
                                .toArray(),
                        point),
                Expr.of(
                        Arrays.stream(outer)
                                .mapToDouble(index -> rule.getWeight(index) / Math.sqrt(Math.PI))
                                .toArray(),
                        point));
    }

    /**
     * The expectation of a cellwise {@code function} of independent normal variables. Each varies in turn while the others stay at their
     * means, which is exact for a sum of functions of one variable each, and for any polynomial of degree 3.
     */
    public Expr integrate(Function<List<Expr>, Expr> function, List<Expr> means, List<Expr> sds) {
        Expr sum = function.apply(means)
                .times(1 - means.size() * weights.sum().value().get());
        for (int index = 0; index < means.size(); index++) {
            List<Expr> arguments = new ArrayList<>(means);
            arguments.set(index, abscissas.times(sds.get(index)).plus(means.get(index)));
            sum = sum.plus(function.apply(arguments).times(weights).sum(point));
        }
        return sum;
    }
}
