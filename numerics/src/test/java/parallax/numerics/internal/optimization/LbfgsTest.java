package parallax.numerics.internal.optimization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import parallax.BadInputException;

class LbfgsTest {
    private static double rosenbrock(double[] x, double[] gradient) {
        double rosenbrock = x[1] - x[0] * x[0];
        gradient[0] = -400 * x[0] * rosenbrock - 2 * (1 - x[0]);
        gradient[1] = 200 * rosenbrock;
        return 100 * rosenbrock * rosenbrock + (1 - x[0]) * (1 - x[0]);
    }

    private static double barrier(double[] x, double[] gradient) {
        gradient[0] = 1000 - 1 / x[0];
        return 1000 * x[0] - Math.log(x[0]);
    }

    @Test
    void minimizesRosenbrockFunction() {
        Lbfgs.Result result = Lbfgs.minimize(LbfgsTest::rosenbrock, new double[] {-1.2, 1}, 200, 1e-12);
        assertThat(result.converged()).isTrue();
        assertThat(result.point()).containsExactly(new double[] {1, 1}, within(1e-7));
    }

    @Test
    void reportsNonConvergenceAtMaxIterations() {
        Lbfgs.Result result = Lbfgs.minimize(LbfgsTest::rosenbrock, new double[] {-1.2, 1}, 3, 1e-12);
        assertThat(result.converged()).isFalse();
        assertThat(result.iterations()).isEqualTo(3);
    }

    @Test
    void backtracksFromNonFiniteObjective() {
        assertThat(Lbfgs.minimize(LbfgsTest::barrier, new double[] {0.5}, 200, 1e-14)
                        .point()[0])
                .isCloseTo(1e-3, within(1e-9));
        assertThatThrownBy(() -> Lbfgs.minimize(LbfgsTest::barrier, new double[] {-1}, 200, 1e-14))
                .isInstanceOf(BadInputException.class);
    }
}
