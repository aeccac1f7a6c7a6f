package parallax.rewrite.internal.reparameterize;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.numerics.internal.statistics.RunningVariance;
import parallax.tensor.Tensor;

/**
 * The mean and the sd of each block of coordinates over some draws. For a {@link ScaledNormal} they are those of its product with the
 * scale, in units of the scale at the means: the likelihood sees that product, and a heavy-tailed scale is far from its mean where it matters.
 */
public record DrawMoments(Map<Expr, Tensor> means, Map<Expr, Tensor> sds) {
    /** The draws are in the coordinates of {@code joint}. */
    public static DrawMoments of(FactorGraph joint, List<double[]> draws) {
        Target target = Target.of(joint);
        Map<Expr, Expr> scales = new HashMap<>();
        for (ScaledNormal product : ScaledNormal.findAll(joint, UnconstrainedParameter::isPlain)) {
            scales.put(
                    product.unknown().coordinates(),
                    joint.inCoordinates(List.of(product.scale())).get(0));
        }
        Program.Runner runner = Program.of(
                        target.coordinates(),
                        target.coordinates().stream()
                                .map(block -> block.times(scales.getOrDefault(block, Expr.of(1))))
                                .toList(),
                        target.coordinates().stream().map(Expr::shape).toList())
                .newRunner();
        RunningVariance moments = new RunningVariance(target.dimension());
        draws.forEach(draw -> moments.add(runner.evaluate(draw)));
        Map<Expr, Tensor> means = split(target, moments::getMean);
        Map<Expr, Tensor> sds = split(target, cell -> Math.sqrt(moments.getVariance(cell)));
        Map<Expr, Expr> point = new HashMap<>();
        means.forEach((block, values) -> point.put(block, Expr.of(values)));
        scales.forEach((block, scale) -> {
            Expr unit = Graphs.substitute(scale, point);
            means.computeIfPresent(block, (key, values) -> divide(values, unit));
            sds.computeIfPresent(block, (key, values) -> divide(values, unit.abs()));
        });
        return new DrawMoments(means, sds);
    }

    private static Map<Expr, Tensor> split(Target target, IntToDoubleFunction cell) {
        return target.split(
                IntStream.range(0, target.dimension()).mapToDouble(cell).toArray());
    }

    private static Tensor divide(Tensor values, Expr unit) {
        return Expr.of(values).dividedBy(unit).onlyWhere(unit).value().arranged(values.shape());
    }
}
