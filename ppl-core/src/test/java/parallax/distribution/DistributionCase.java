package parallax.distribution;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * One row of the table of distributions.
 *
 * @param numbers the parameters, each of which is differentiated
 * @param family builds the distribution from them
 * @param logDensity the true log density of one event's cells
 * @param statistics functions of one event, with the reference distribution of each
 * @param edges events at the edge of the support, which are checked beside some random ones
 */
record DistributionCase(
        String name,
        Tensor numbers,
        Function<Expr[], Distribution> family,
        ToDoubleFunction<double[]> logDensity,
        List<Statistic> statistics,
        List<Double> edges) {
    record Statistic(ToDoubleFunction<double[]> of, ReferenceDistribution reference) {}

    static DistributionCase of(
            String name, Function<Expr[], Distribution> family, ReferenceDistribution reference, double... numbers) {
        return of(name, family, x -> reference.logDensity().applyAsDouble(x[0]), numbers)
                .with(x -> x[0], reference);
    }

    static DistributionCase of(
            String name,
            Function<Expr[], Distribution> family,
            ToDoubleFunction<double[]> logDensity,
            double... numbers) {
        return new DistributionCase(
                name, Tensor.of(numbers, Dim.of("number", numbers.length)), family, logDensity, List.of(), List.of());
    }

    DistributionCase with(ToDoubleFunction<double[]> statistic, ReferenceDistribution reference) {
        List<Statistic> more = new ArrayList<>(statistics);
        more.add(new Statistic(statistic, reference));
        return new DistributionCase(name, numbers, family, logDensity, more, edges);
    }

    DistributionCase at(double... cells) {
        return new DistributionCase(
                name,
                numbers,
                family,
                logDensity,
                statistics,
                Arrays.stream(cells).boxed().toList());
    }

    Distribution known() {
        return given(Expr.of(numbers));
    }

    Distribution given(Expr all) {
        Dim number = numbers.shape().get(0);
        return family.apply(IntStream.range(0, number.size())
                .mapToObj(i -> all.at(number, i))
                .toArray(Expr[]::new));
    }

    /** Draws along a first dimension "row". */
    Tensor draws(int count) {
        return Model.of(m -> m.sample("x", known(), m.dim("row", count)))
                .simulate(1)
                .get("x");
    }

    /** Five draws and the edges, along a first dimension "row". */
    Tensor points() {
        double[] cells = DoubleStream.concat(
                        Arrays.stream(draws(5).toArray()), edges.stream().mapToDouble(x -> x))
                .toArray();
        Shape event = known().eventShape();
        return Tensor.wrap(Shape.of(Dim.of("row", cells.length / event.size())).with(event), cells);
    }

    static double[] map(Tensor events, ToDoubleFunction<double[]> function) {
        int count = events.shape().get(0).size();
        int size = events.size() / count;
        double[] cells = events.toArray();
        return IntStream.range(0, count)
                .mapToDouble(i -> function.applyAsDouble(Arrays.copyOfRange(cells, i * size, (i + 1) * size)))
                .toArray();
    }

    @Override
    public String toString() {
        return name;
    }
}
