package parallax.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.graph.Expr;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Random data, and comparisons of a model with rewrites on and off. */
public final class Fixtures {
    private Fixtures() {}

    public static Expr noise(Random random, Dim... dims) {
        return Expr.of(Tensor.generate(Shape.of(dims), cell -> random.nextGaussian()));
    }

    /** Hides a share of the cells. */
    public static Expr withMissing(Expr values, double share, Random random) {
        return Expr.of(values.value().map(cell -> random.nextDouble() < share ? Double.NaN : cell));
    }

    public static Explanation explain(Model model) {
        return explain(model, Set.of(Rewrite.values()));
    }

    public static Explanation explain(Model model, Set<Rewrite> rewrites) {
        return PreparedModel.of(model.trace(), rewrites).explanation();
    }

    /** The log density, followed by its gradient. */
    public static double[] evaluate(Model model, Set<Rewrite> rewrites, IntToDoubleFunction point) {
        LogDensity density =
                Target.of(PreparedModel.of(model.trace(), rewrites).joint()).newDensity();
        double[] gradient = new double[density.dimension()];
        double value = density.evaluate(
                IntStream.range(0, gradient.length).mapToDouble(point).toArray(), gradient);
        return DoubleStream.concat(DoubleStream.of(value), Arrays.stream(gradient))
                .toArray();
    }

    /** The compiler's count of the arithmetic in one gradient. */
    public static double computeCost(Model model, Set<Rewrite> rewrites) {
        return Target.of(PreparedModel.of(model.trace(), rewrites).joint())
                .newDensity()
                .cost();
    }

    /** A random index along {@code group} for each row. */
    public static Expr drawIndices(Random random, Dim row, Dim group) {
        return Expr.of(Tensor.generate(Shape.of(row), cell -> random.nextInt(group.size())));
    }

    /** Means and sds must agree to 4.5 standard errors, which a few hundred comparisons pass together 99% of the time. */
    public static void assertSamePosterior(Posterior one, Posterior other, String... sites) {
        for (String site : sites) {
            for (Summary.Row row : one.summary(site).rows()) {
                Summary.Row twin = other.summary(site).row(row.name());
                double meanError = Math.hypot(
                        row.convergence().mcseMean(), twin.convergence().mcseMean());
                double sdError = Math.hypot(
                        row.convergence().mcseSd(), twin.convergence().mcseSd());
                assertThat(row.mean()).as("mean of " + row.name()).isCloseTo(twin.mean(), within(4.5 * meanError));
                assertThat(row.sd()).as("sd of " + row.name()).isCloseTo(twin.sd(), within(4.5 * sdError));
            }
        }
    }
}
