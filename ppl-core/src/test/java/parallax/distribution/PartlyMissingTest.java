package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static parallax.graph.Numbers.assertClose;
import static parallax.graph.Numbers.assertGradient;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.graph.Expr;
import parallax.model.Model;

/** A vector with a missing cell has the density of its other cells. */
class PartlyMissingTest {
    private static Expr logJoint(Distribution distribution, double... cells) {
        return Model.of(m -> m.observe("y", distribution, cells, VectorTable.CELL))
                .trace()
                .logJoint();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MultivariateNormal.meanCholesky",
                "MultivariateNormal.meanCovariance",
                "MultivariateNormal.meanPrecision",
                "LowRankNormal",
                "MultivariateStudentT.dfLocationScale",
                "Mixture of vectors"
            })
    void theMissingCellIsIntegratedOut(String name) {
        DistributionCase row = Table.named(name);
        // The trapezoid rule after x = sinh(u), which is exact to many digits for so smooth an integrand.
        double step = 0.02;
        double integral = IntStream.rangeClosed(-400, 400)
                .mapToDouble(i -> step
                        * Math.cosh(i * step)
                        * Math.exp(row.logDensity().applyAsDouble(new double[] {0.3, Math.sinh(i * step), 1})))
                .sum();
        Expr numbers = Expr.variable("numbers", row.numbers().shape());
        Expr marginal = logJoint(row.given(numbers), 0.3, Double.NaN, 1);
        assertClose(assertGradient(marginal, numbers, row.numbers().toArray()), Math.log(integral), 1e-9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Dirichlet", "Multinomial.trialsLogits"})
    void aTiedVectorIsRefused(String name) {
        assertThatThrownBy(() -> logJoint(Table.named(name).known(), 0, Double.NaN, 1))
                .hasMessageContainingAll("Site \"y\"", "only partly missing");
    }
}
