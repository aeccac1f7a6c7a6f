package outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static parallax.graph.Numbers.assertClose;
import static parallax.graph.Numbers.assertGradient;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import parallax.distribution.Flat;
import parallax.distribution.Noise;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.distribution.Tails;
import parallax.distribution.Truncated;
import parallax.distribution.Univariate;
import parallax.graph.Expr;
import parallax.graph.Operation;
import parallax.graph.ScalarFunction;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Adds a distribution, a function and an operation from outside the library, as the manual shows. */
class ExtensionTest {
    private static final Dim ROW = Dim.of("row", 2);

    record Rayleigh(Expr scale) implements Univariate {
        @Override
        public Support support() {
            return Support.positive();
        }

        @Override
        public List<Parameter> parameters() {
            return List.of(Parameter.positive("scale", scale));
        }

        @Override
        public Expr logDensity(Expr x) {
            return x.log()
                    .minus(scale.log().times(2))
                    .minus(x.dividedBy(scale).square().times(0.5));
        }

        @Override
        public Expr draw(Noise noise) {
            return noise.exponential().times(2).sqrt().times(scale);
        }

        @Override
        public Tails tailsWithin(Expr x) {
            return Tails.ofLogSurvival(x.dividedBy(scale).square().times(-0.5));
        }
    }

    record Norm(Dim dim) implements Operation {
        @Override
        public String name() {
            return "norm";
        }

        @Override
        public List<Shape> inputs() {
            return List.of(Shape.of(dim));
        }

        @Override
        public Shape output() {
            return Shape.SCALAR;
        }

        @Override
        public Runnable bind(double[][] inputs, double[] output) {
            return () -> {
                output[0] = 0;
                for (double cell : inputs[0]) {
                    output[0] = Math.hypot(output[0], cell);
                }
            };
        }

        @Override
        public Expr gradient(int input, Expr result, Expr resultGradient) {
            return result.arg(0).times(resultGradient.dividedBy(result));
        }
    }

    @Test
    void aNewDistributionIsCheckedDifferentiatedAndTruncated() {
        Model model = Model.of(m -> {
            Expr scale = m.sample("scale", Flat.positive());
            m.observe("y", Truncated.atLeast(new Rayleigh(scale), 2), new double[] {4, Double.NaN}, ROW);
        });
        assertClose(
                assertGradient(
                        model.trace().logJoint(), model.trace().site("scale").value(), 2),
                -2 + 0.5,
                1e-14);
        assertThat(Arrays.stream(
                        model.intervene("scale", 0.1).simulate(1).get("y").toArray()))
                .allMatch(y -> y > 2 && y < 2.1);
        assertThatThrownBy(() -> model.intervene("scale", -1))
                .hasMessageContaining("the scale is -1.0, but for truncated Rayleigh");
    }

    @Test
    void aNewFunctionAndOperationAreCompiledBatchedAndDifferentiated() {
        ScalarFunction sinh = ScalarFunction.unary(
                "sinh", Math::sinh, (x, y) -> y.square().plus(1).sqrt());
        Dim axis = Dim.of("axis", 2);
        Expr points = Expr.variable("points", Shape.of(axis, ROW));
        Expr total = sinh.apply(new Norm(axis).apply(points)).sum();
        assertClose(assertGradient(total, points, 0.3, 0.5, 0.4, 1.2), Math.sinh(0.5) + Math.sinh(1.3), 1e-14);
    }
}
