package parallax.compiler.optimize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.compiler.Program;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.MultivariateStudentT;
import parallax.graph.Blockwise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.LinearAlgebra;
import parallax.graph.internal.dense.GaussianTerms;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Sizes from 54 on run in OpenBLAS. The reference is plain evaluation, which applies no rule, and its finite differences. */
class CholeskyRulesTest {
    private static final Dim PARAMETER = Dim.of("parameter", 3);
    private static final Expr THETA = Expr.variable("theta", Shape.of(PARAMETER));
    private static final Expr SCALE = THETA.at(PARAMETER, 0);
    private static final Expr NOISE = THETA.at(PARAMETER, 1);
    private static final Expr MEAN = THETA.at(PARAMETER, 2);
    private static final double[] POINT = {1.3, 0.4, -0.2};

    private static Expr createData(Dim... dims) {
        return Expr.of(Tensor.generate(Shape.of(dims), cell -> 3 * Math.sin(1.0 * cell * cell)));
    }

    private static Expr createKernel(Expr x, Expr scale, Dim point) {
        Expr distance = x.minus(x.rename(point, point.twin())).dividedBy(scale).square();
        return distance.times(-0.5).exp().plus(LinearAlgebra.identity(point).times(NOISE));
    }

    private static boolean isFused(Expr scalar) {
        return Graphs.inOrder(CholeskyRules.apply(Optimizer.simplify(List.of(scalar)))).stream()
                .anyMatch(node ->
                        node.op() instanceof Blockwise blockwise && blockwise.operation() instanceof GaussianTerms);
    }

    private static double evaluate(Expr scalar, int coordinate, double shift) {
        double[] point = POINT.clone();
        point[coordinate] += shift;
        return Graphs.substitute(scalar, Map.of(THETA, Expr.of(point, PARAMETER)))
                .value()
                .get();
    }

    private static void assertCompiledGradient(Expr scalar, boolean expectsFusion) {
        assertThat(isFused(scalar)).isEqualTo(expectsFusion);
        double[] compiled =
                Program.withGradient(List.of(THETA), scalar).newRunner().evaluate(POINT);
        double expected = evaluate(scalar, 0, 0);
        assertThat(compiled[POINT.length]).isCloseTo(expected, within(1e-11 * Math.abs(expected)));
        for (int coordinate = 0; coordinate < POINT.length; coordinate++) {
            double difference = (evaluate(scalar, coordinate, 1e-6) - evaluate(scalar, coordinate, -1e-6)) / 2e-6;
            assertThat(compiled[coordinate])
                    .isCloseTo(difference, within(1e-7 * (Math.abs(difference) + Math.abs(expected))));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {11, 67})
    void fusesDensitiesOfVectorsRowsAndBatches(int size) {
        Dim point = Dim.of("point", size);
        Dim row = Dim.of("row", 3);
        Dim batch = Dim.of("batch", 2);
        Expr kernel = createKernel(createData(point), SCALE, point);
        MultivariateNormal normal = MultivariateNormal.meanCovariance(MEAN, kernel, point);
        assertCompiledGradient(normal.logDensity(createData(point).cos()), true);
        assertCompiledGradient(normal.logDensity(createData(row, point)).dot(Expr.index(row), row), true);

        Expr kernels = createKernel(createData(point), SCALE.plus(Expr.index(batch)), point);
        Expr densities = MultivariateNormal.meanCovariance(MEAN, kernels, point).logDensity(createData(row, point));
        assertCompiledGradient(densities.dividedBy(size).exp().sum(batch).log().sum(), true);
    }

    @Test
    void fusesStudentDensityOfGramAndRelevanceKernel() {
        Dim point = Dim.of("point", 12);
        Expr x = createData(point, PARAMETER).times(THETA);
        Expr matrix = x.minus(x.rename(point, point.twin()))
                .square()
                .sum(PARAMETER)
                .negate()
                .exp()
                .plus(LinearAlgebra.gram(x, point, PARAMETER))
                .plus(LinearAlgebra.diagonalMatrix(
                        createData(point).times(NOISE).exp(), point));
        assertCompiledGradient(
                MultivariateStudentT.dfLocationScale(SCALE.plus(3), MEAN, matrix, point)
                        .logDensity(createData(point)),
                true);
    }

    @ParameterizedTest
    @ValueSource(ints = {11, 64, 67})
    void differentiatesFactorWithOtherUses(int size) {
        Dim point = Dim.of("point", size);
        Expr kernel = createKernel(createData(point), SCALE, point);
        MultivariateNormal normal = MultivariateNormal.meanCovariance(MEAN, kernel, point);
        Expr y = createData(point).cos();
        assertCompiledGradient(
                normal.logDensity(y).plus(normal.fromStandard(y).sin().sum()), false);
    }

    @ParameterizedTest
    @ValueSource(ints = {11, 67})
    void readsOnlyLowerTriangle(int size) {
        Dim point = Dim.of("point", size);
        Expr upper = SCALE.onlyWhere(Expr.index(point.twin()).greaterThan(Expr.index(point)));
        Expr lower = LinearAlgebra.cholesky(
                createKernel(createData(point), SCALE, point).plus(upper), point);
        Expr distance = LinearAlgebra.solveLower(lower, createData(point).plus(MEAN), point)
                .square()
                .sum();
        assertCompiledGradient(distance, true);
    }

    @ParameterizedTest
    @ValueSource(ints = {11, 67})
    void givesNaNForIndefiniteOrNonFiniteMatrix(int size) {
        Dim point = Dim.of("point", size);
        Expr density = MultivariateNormal.meanCovariance(MEAN, createKernel(createData(point), SCALE, point), point)
                .logDensity(createData(point));
        Program.Runner runner = Program.withGradient(List.of(THETA), density).newRunner();
        for (double noise : new double[] {-0.5, Double.NaN, Double.POSITIVE_INFINITY}) {
            assertThat(runner.evaluate(new double[] {1, noise, 0})[3]).isNaN();
        }
        assertThat(runner.evaluate(POINT)[3]).isFinite();
    }
}
