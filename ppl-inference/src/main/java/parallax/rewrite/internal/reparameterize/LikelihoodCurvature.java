package parallax.rewrite.internal.reparameterize;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.model.Site;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The curvature along each cell of a site, of every term but its own prior, by differences of gradients. */
final class LikelihoodCurvature {
    /** Cells this far apart are perturbed together, which bounds the gradients. A prime divides few strides of a table. */
    private static final int PERIOD = 61;

    /** The period where such cells are coupled, as a wide regression's coefficients are: each would get the sum of its cross terms. */
    private static final int COUPLED_PERIOD = 2039;

    /** The share of a curvature that may come from cross terms. */
    private static final double MAX_COUPLING = 0.25;

    private final Shape shape;
    private final Program.Runner runner;
    private final double[] point;
    private final double[] gradient;
    private final double[] steps;
    private final boolean isCentral;

    /** The cells of the sites that the terms score, which bound the rank of the curvature. */
    private final double maxRank;

    /** The curvature at the estimate. {@code radius} is the size of each cell, against which a step is small. */
    static LikelihoodCurvature atPoint(
            FactorGraph joint, UnconstrainedParameter unknown, Map<Expr, Expr> estimate, Expr radius) {
        return new LikelihoodCurvature(joint, unknown, estimate, radius.times(1e-6), false);
    }

    /** The mean curvature within {@code sd} of the estimate, which counts a kink and ignores a ripple. */
    static LikelihoodCurvature withinSd(
            FactorGraph joint, UnconstrainedParameter unknown, Map<Expr, Expr> estimate, Expr sd) {
        return new LikelihoodCurvature(joint, unknown, estimate, sd, true);
    }

    private LikelihoodCurvature(
            FactorGraph joint, UnconstrainedParameter unknown, Map<Expr, Expr> estimate, Expr step, boolean isCentral) {
        this.isCentral = isCentral;
        List<FactorGraph.Term> terms = joint.termsUsing(unknown.site()).stream()
                .filter(term -> !term.sites().equals(List.of(unknown.site())))
                .toList();
        maxRank = terms.stream()
                .flatMap(term -> term.sites().stream())
                .mapToDouble(site -> site instanceof Site.Factor
                        ? Double.POSITIVE_INFINITY
                        : site.shape().cells())
                .sum();
        Expr likelihood = terms.stream().map(term -> term.logDensity().sum()).reduce(Expr.of(0), Expr::plus);
        Map<Expr, Expr> others = new HashMap<>(estimate);
        shape = unknown.coordinates().shape();
        point = Objects.requireNonNull(others.remove(unknown.coordinates()))
                .value()
                .toArray();
        runner = Program.withGradient(
                        List.of(unknown.coordinates()),
                        Graphs.substitute(
                                joint.inCoordinates(List.of(likelihood)).get(0), others))
                .newRunner();
        gradient = runner.evaluate(point);
        steps = step.value().arranged(shape).toArray();
        for (int cell = 0; cell < steps.length; cell++) {
            steps[cell] += 1e-10 * Math.abs(point[cell]);
        }
    }

    /** The curvatures, with 0 for any that is not positive. Checkpoint format 1 needs {@code separatesCoupledCells} false. */
    Tensor computeDiagonal(boolean separatesCoupledCells) {
        boolean isCoupled = separatesCoupledCells && hasCoupledCells();
        int period = isCoupled ? COUPLED_PERIOD : PERIOD;
        double[] curvatures = new double[point.length];
        for (int first = 0; first < Math.min(period, point.length); first++) {
            measure(first, period, curvatures);
        }
        // A cell's curvature holds with the others fixed. With them free, the data informs at most maxRank cells, and a
        // global scale
        // would diffuse if more were centred. The geometric mean of the two balances that against a shorter step.
        double share = isCoupled ? Math.sqrt(Math.min(1, maxRank / point.length)) : 1;
        return Tensor.wrap(shape, curvatures)
                .map(curvature -> curvature > 0 && Double.isFinite(curvature) ? share * curvature : 0);
    }

    /** Whether the curvatures of cells that are perturbed together change when every other one is left out. */
    private boolean hasCoupledCells() {
        double[] all = new double[point.length];
        double[] half = new double[point.length];
        measure(0, PERIOD, all);
        measure(0, 2 * PERIOD, half);
        double change = 0;
        double total = 0;
        for (int cell = 0; cell < point.length; cell += 2 * PERIOD) {
            change += Math.abs(all[cell] - half[cell]);
            total += Math.abs(half[cell]);
        }
        return change > MAX_COUPLING * total;
    }

    private void measure(int first, int period, double[] curvatures) {
        double[] lower = isCentral ? perturb(first, period, -1) : point;
        double[] upper = perturb(first, period, 1);
        double[] lowerGradient = isCentral ? runner.evaluate(lower) : gradient;
        double[] upperGradient = runner.evaluate(upper);
        for (int cell = first; cell < point.length; cell += period) {
            curvatures[cell] = (lowerGradient[cell] - upperGradient[cell]) / (upper[cell] - lower[cell]);
        }
    }

    private double[] perturb(int first, int period, int sign) {
        double[] perturbed = point.clone();
        for (int cell = first; cell < point.length; cell += period) {
            perturbed[cell] += sign * steps[cell];
        }
        return perturbed;
    }
}
