package parallax.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.distribution.Categorical;
import parallax.distribution.Distribution;
import parallax.distribution.HalfNormal;
import parallax.distribution.LkjCholesky;
import parallax.distribution.Mixture;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.MultivariateStudentT;
import parallax.distribution.Wishart;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;

class MatrixChecksTest {
    private static final Dim CELL = Dim.of("cell", 2);
    private static final Dim PART = Dim.of("part", 3);
    private static final Expr ASYMMETRIC = Expr.of(new double[] {1, 0, 0.5, 1}, CELL, CELL.twin());

    static Stream<Function<Expr, Distribution>> listFamilies() {
        return Stream.of(
                matrix -> MultivariateNormal.meanCovariance(0, matrix, CELL),
                matrix -> MultivariateNormal.meanPrecision(0, matrix, CELL),
                matrix -> MultivariateStudentT.dfLocationScale(4, 0, matrix, CELL),
                matrix -> Wishart.dfScale(4, matrix, CELL),
                matrix -> Mixture.of(
                        Categorical.logits(Expr.of(0), PART), MultivariateNormal.meanCovariance(0, matrix, CELL)));
    }

    @ParameterizedTest
    @MethodSource("listFamilies")
    void anAsymmetricMatrixIsRefusedInSitesAndFactors(Function<Expr, Distribution> family) {
        List<Function<ModelBuilder, Expr>> matrices = List.of(
                m -> ASYMMETRIC,
                m -> m.sample("L", LkjCholesky.concentration(1, CELL)),
                m -> m.sample("S", Wishart.dfScale(3, LinearAlgebra.identity(CELL), CELL))
                        .times(m.sample("sd", HalfNormal.scale(1), CELL)),
                m -> LinearAlgebra.identity(CELL)
                        .plus(ASYMMETRIC.times(m.sample("k", Categorical.logits(Expr.of(0), PART))
                                .equalTo(2))));
        for (Function<ModelBuilder, Expr> matrix : matrices) {
            assertThatThrownBy(() -> Model.of(m -> m.sample("x", family.apply(matrix.apply(m)))))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("Site \"x\"", "must be symmetric");
            assertThatThrownBy(() -> Model.of(m -> {
                        Distribution distribution = family.apply(matrix.apply(m));
                        m.factor(
                                "x",
                                distribution.logDensity(
                                        distribution.support().anyMember().expand(distribution.eventShape())));
                    }))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("must be symmetric");
        }
    }

    @Test
    void aCovarianceIsRefusedAsACholeskyFactor() {
        assertThatThrownBy(() -> Model.of(m -> m.sample(
                        "x",
                        MultivariateNormal.meanCholesky(
                                0, m.sample("S", Wishart.dfScale(3, LinearAlgebra.identity(CELL), CELL)), CELL))))
                .hasMessageContainingAll("Site \"x\"", "Cholesky factor must be lower triangular");
    }

    @Test
    void roundingInAnIllConditionedInverseIsAccepted() {
        Dim point = Dim.of("point", 30);
        Model model = Model.of(m -> {
            Expr distance = Expr.index(point)
                    .minus(Expr.index(point.twin()))
                    .dividedBy(m.sample("length", HalfNormal.scale(1)).plus(20));
            Expr kernel = distance.square()
                    .negate()
                    .exp()
                    .plus(LinearAlgebra.identity(point).times(1e-13));
            m.sample("x", MultivariateNormal.meanPrecision(0, LinearAlgebra.inverse(kernel, point), point));
        });
        assertThat(model.trace().has("x")).isTrue();
    }
}
