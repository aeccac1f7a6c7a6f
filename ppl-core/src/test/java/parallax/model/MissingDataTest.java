package parallax.model;

import static parallax.graph.Numbers.assertClose;

import java.util.function.Function;
import org.junit.jupiter.api.Test;
import parallax.distribution.Bernoulli;
import parallax.distribution.Binomial;
import parallax.distribution.Distribution;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Numbers;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A row without data must not reach the density or its gradient, whatever else is missing in it. */
class MissingDataTest {
    private static final Dim ROW = Dim.of("row", 3);
    private static final Dim COLUMN = Dim.of("column", 2);
    private static final double NA = Double.NaN;

    private static double[] withGradient(
            Function<Expr, Distribution> likelihood, Expr data, Expr unknown, double... at) {
        return Numbers.withGradient(
                Model.of(m -> m.observe("y", likelihood.apply(unknown), data))
                        .trace()
                        .logJoint(),
                unknown,
                at);
    }

    @Test
    void aCovariateMayBeMissingWithItsRow() {
        Expr x = Expr.of(new double[] {1, NA, 2}, ROW);
        Expr y = Expr.of(new double[][] {{1, NA}, {NA, NA}, {3, 1}}, ROW, COLUMN);
        double[] result = withGradient(b -> Normal.meanSd(b.times(x), 1), y, Expr.variable("b", Shape.SCALAR), 0);
        assertClose(result, new double[] {9, -5.5 - 1.5 * Normal.LOG_TWO_PI}, 1e-14);
    }

    @Test
    void aRowOfADesignMatrixMayBeMissingWithItsOutcome() {
        Expr x = Expr.of(new double[][] {{1, 2}, {NA, 5}, {1, -1}}, ROW, COLUMN);
        Expr y = Expr.of(new double[] {1, NA, 0}, ROW);
        double[] result =
                withGradient(b -> Bernoulli.logit(x.dot(b, COLUMN)), y, Expr.variable("b", Shape.of(COLUMN)), 0, 0);
        assertClose(result, new double[] {0, 1.5, 2 * Math.log(0.5)}, 1e-14);
    }

    @Test
    void theNumberOfTrialsMayBeMissingWithItsCount() {
        Expr trials = Expr.of(new double[] {2, NA, 1}, ROW);
        Expr y = Expr.of(new double[] {2, NA, 0}, ROW);
        double[] result = withGradient(b -> Binomial.trialsLogit(trials, b), y, Expr.variable("b", Shape.SCALAR), 0);
        assertClose(result, new double[] {0.5, 3 * Math.log(0.5)}, 1e-14);
    }
}
